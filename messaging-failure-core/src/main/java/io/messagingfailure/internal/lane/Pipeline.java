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
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.settle.Settler;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a batch one call further: prepare it, plan the call, and then make that call or settle what is left. */
final class Pipeline {

    /** What the batch's last step came to, whose thread was abandoned. */
    private record Unfinished(Batch batch, Judgement judgement) {}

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
    private @Nullable Unfinished unfinished;

    Pipeline(
            Settler settler,
            QuarantineGate gate,
            Watchdog watchdog,
            Lookahead lookahead,
            Vigil vigil,
            BooleanSupplier stopping) {
        this.context = settler.context();
        this.settler = settler;
        this.quarantine = settler.quarantine();
        this.gate = gate;
        this.lookahead = lookahead;
        this.stopping = stopping;
        this.judge = new Judge(context, settler.guard());
        BiConsumer<Batch, Judgement> ifAbandoned = (batch, judgement) -> unfinished = new Unfinished(batch, judgement);
        this.decoding = new Decoding(context, judge, settler.guard(), watchdog, vigil, stopping, ifAbandoned);
        this.calling = new Calling(new Caller(context, watchdog), judge, settler, vigil, stopping, ifAbandoned);
    }

    /** Returns the failure that it bypassed, if there was one. */
    Judgement.@Nullable Bypass advance(Batch batch) {
        Unfinished left = unfinished;
        unfinished = null;
        if (left != null && left.batch().equals(batch)) {
            return calling.apply(batch, left.judgement());
        }
        if (batch.open().stream().limit(1).anyMatch(quarantine::runsAlone)
                && !gate.tryEnter(this, context.now(), context.settings().timeout())) {
            batch.apply(new Judgement.Repeat(Map.of(), context.now() + GATE_WAIT_MILLIS));
            return null;
        }
        try {
            Judgement.Bypass bypass = batch.isPrepared() ? null : prepare(batch);
            return bypass != null ? bypass : planAndCall(batch);
        } finally {
            gate.leave(this);
        }
    }

    /** Readies a new batch: what must not run gets its verdict, and the rest is decoded and coalesced. */
    private Judgement.@Nullable Bypass prepare(Batch batch) {
        List<Message> messages = batch.open();
        boolean fromKafka = messages.get(0).isFresh();
        Lookahead.Job ahead = fromKafka ? lookahead.end() : null;
        crashSuspect = messages.stream().anyMatch(quarantine::suspects);
        if (fromKafka && (crashSuspect || context.settings().inboxAlways())) {
            settler.keep(batch, messages, message -> message.row.attempts());
        }
        settler.overtaking().lookUp(messages);
        batch.apply(settler.overtaking().skipped(messages));
        if (crashSuspect) {
            batch.decide(quarantine::isGuilty, judge.poison(new Quarantine.ProcessCrashException()));
        }
        Judgement.Bypass bypass = underStrike(batch, messages, () -> decoding.decode(batch, messages, ahead));
        if (bypass == null) {
            batch.prepared(Coalescing.of(batch));
        }
        return bypass;
    }

    private Judgement.@Nullable Bypass planAndCall(Batch batch) {
        Judgement.Bypass bypass = null;
        while (bypass == null && !stopping.getAsBoolean()) {
            batch.apply(settler.overtaking().skipped(batch.open()));
            Plan plan = Plan.next(
                    batch, context.settings().callSize(), settler.guard().streak());
            List<Message> messages = plan.messages();
            if (messages.isEmpty()) {
                settler.settle(batch, Cut.of(batch, message -> true));
                return null;
            } else if (messages.stream().allMatch(Message::isDecoded)) {
                return underStrike(batch, messages, () -> calling.call(batch, plan, () -> lookAhead(messages)));
            }
            // An earlier call may have changed the items. Decoding them afresh can fail, so the call is planned again.
            bypass = underStrike(batch, messages, () -> decoding.decode(batch, messages, null));
        }
        return bypass;
    }

    /** Started any earlier, it would take the processor that the database needs to begin the transaction. */
    private void lookAhead(List<Message> calledWith) {
        // After a crash, a record that kills the process as it is decoded must do so in its own turn.
        if (!crashSuspect && !quarantine.remembersCrashes()) {
            lookahead.start();
        }
        lookahead.calling(ids -> calledWith.forEach(message -> message.addIdsTo(ids)));
    }

    /** Runs the application's code. If the batch is suspected of crashes, the messages carry a strike for that long. */
    private Judgement.@Nullable Bypass underStrike(
            Batch batch, List<Message> messages, Supplier<Judgement.@Nullable Bypass> code) {
        List<Message> struck =
                crashSuspect ? messages.stream().filter(Message::isUndecided).toList() : List.of();
        if (struck.isEmpty()) {
            return code.get();
        }
        settler.keep(batch, struck, quarantine::strike);
        Judgement.Bypass bypass = code.get();
        List<Message> stillOpen =
                batch.open().stream().filter(new HashSet<>(struck)::contains).toList();
        if (!stillOpen.isEmpty()) {
            settler.keep(batch, stillOpen, quarantine::withoutStrike);
        }
        return bypass;
    }
}
