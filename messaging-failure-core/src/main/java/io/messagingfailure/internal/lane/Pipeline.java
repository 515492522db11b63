package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Coalescing;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.settle.Settler;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a batch one call further: prepare it, plan the call, and then make that call or settle what is left. */
final class Pipeline {

    private static final long GATE_WAIT_MILLIS = 5;

    private final LaneContext context;
    private final Settler settler;
    private final Quarantine quarantine;
    private final QuarantineGate gate;
    private final Lookahead lookahead;
    private final Judge judge;
    private final Decoding decoding;
    private final Calling calling;
    private final BooleanSupplier stopping;
    private boolean crashSuspect;

    Pipeline(Settler settler, QuarantineGate gate, Watchdog watchdog, Lookahead lookahead, BooleanSupplier stopping) {
        this.context = settler.context();
        this.settler = settler;
        this.quarantine = settler.quarantine();
        this.gate = gate;
        this.lookahead = lookahead;
        this.stopping = stopping;
        this.judge = new Judge(context);
        this.decoding = new Decoding(context, judge, settler.guard(), watchdog, stopping);
        this.calling = new Calling(new Caller(context, watchdog), judge, settler, stopping);
    }

    /** Returns the failure that it bypassed, if there was one. */
    Judgement.@Nullable Bypass advance(Batch batch) {
        Judgement.Bypass bypass = batch.isPrepared() ? null : prepare(batch);
        while (bypass == null && !stopping.getAsBoolean()) {
            batch.apply(settler.overtaking().skipped(batch.open()));
            int callSize = crashSuspect ? 1 : context.settings().callSize();
            Plan plan = Plan.next(batch, callSize, settler.guard().streak());
            List<Message> messages = plan.messages();
            if (messages.isEmpty()) {
                settler.settle(batch, Cut.of(batch, message -> true));
                break;
            } else if (crashSuspect
                    && !gate.tryEnter(this, context.now(), context.settings().timeout())) {
                batch.apply(new Judgement.Repeat(Map.of(), context.now() + GATE_WAIT_MILLIS));
                break;
            } else if (messages.stream().allMatch(Message::isDecoded)) {
                return underStrike(batch, messages, () -> call(batch, plan));
            }
            bypass = underStrike(batch, messages, () -> decoding.decode(batch, messages, null));
        }
        return bypass;
    }

    private Judgement.@Nullable Bypass prepare(Batch batch) {
        List<Message> messages = batch.open();
        List<Message> unstored =
                messages.stream().filter(message -> !message.isStored()).toList();
        boolean fromKafka = messages.get(0).isFresh();
        Lookahead.Job ahead = fromKafka ? lookahead.end() : null;
        crashSuspect = messages.stream().anyMatch(quarantine::suspects);
        if (!unstored.isEmpty()
                && (crashSuspect || (fromKafka && context.settings().inboxAlways()))) {
            settler.keep(batch, unstored, message -> message.row.attempts());
        }
        settler.overtaking().lookUp(messages);
        batch.apply(settler.overtaking().skipped(messages));
        if (crashSuspect) {
            batch.decide(quarantine::isGuilty, judge.poison(new Quarantine.ProcessCrashException()));
        }
        Judgement.Bypass bypass = crashSuspect ? null : decoding.decode(batch, messages, ahead);
        if (bypass == null) {
            batch.prepared(Coalescing.of(batch));
        }
        return bypass;
    }

    private Judgement.@Nullable Bypass call(Batch batch, Plan plan) {
        // After a crash, a record that kills the process as it is decoded must do so in its own turn.
        if (!quarantine.remembersCrashes()) {
            lookahead.start();
        }
        lookahead.calling(ids -> plan.messages().forEach(message -> message.addIdsTo(ids)));
        return calling.call(batch, plan);
    }

    /** Runs the application's code. While the batch is suspected of crashes, its messages carry a strike for that long. */
    private Judgement.@Nullable Bypass underStrike(
            Batch batch, List<Message> messages, Supplier<Judgement.@Nullable Bypass> code) {
        if (!crashSuspect) {
            return code.get();
        }
        try {
            Function<Message, Attempts> struck =
                    message -> message.row.attempts().withStrikes(quarantine.strikes(message) + quarantine.weight());
            Map<Message, Attempts> attempts = messages.stream().collect(Collectors.toMap(message -> message, struck));
            quarantine.mayStayStruck(messages);
            settler.keep(batch, messages, attempts::get);
            Judgement.Bypass bypass = code.get();
            List<Message> open =
                    batch.open().stream().filter(attempts::containsKey).toList();
            if (!open.isEmpty() && !stopping.getAsBoolean()) {
                settler.keep(batch, open, message -> message.row.attempts());
            }
            quarantine.cleared(messages);
            return bypass;
        } finally {
            gate.leave(this);
        }
    }
}
