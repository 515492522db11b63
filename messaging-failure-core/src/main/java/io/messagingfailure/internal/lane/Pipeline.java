package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.call.Outcome;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.intake.ReplayFeed;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.settle.Settler;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes a batch one call further: prepare it, plan the call, and then make that call or settle what is left. With
 * parallel calls, a batch that is prepared goes on in {@link ParallelCalls}.
 */
final class Pipeline {

    static final long GATE_WAIT_MILLIS = 5;

    private final LaneContext context;
    private final Settler settler;
    private final QuarantineGate gate;
    private final Planning planning;
    private final Calling calling;
    private final Caller caller;
    private final ParallelCalls parallel;
    private final CallSeries series;
    private final Unfinished unfinished;

    Pipeline(Planning planning, Calling calling, Caller caller, ParallelCalls parallel, QuarantineGate gate) {
        this.context = planning.context();
        this.settler = planning.settler();
        this.gate = gate;
        this.planning = planning;
        this.calling = calling;
        this.caller = caller;
        this.parallel = parallel;
        this.series = new CallSeries(planning, calling, caller);
        this.unfinished = planning.decoding().unfinished();
    }

    /** Ends a batch of queued replays whose run has been stopped. That needs no call, so a paused lane does it too. */
    boolean withdraw(Batch batch) {
        Judgement.Decided withdrawn = settler.replays().withdrawals().verdicts(batch.open());
        if (withdrawn.verdicts().isEmpty() || !ReplayFeed.hasQueued(batch)) {
            return false;
        }
        batch.apply(withdrawn);
        settler.settle(batch, Cut.of(batch, message -> true));
        return true;
    }

    /** Returns the failure that it bypassed, if there was one. */
    Judgement.@Nullable Bypass advance(Batch batch) {
        Judgement left = unfinished.take(batch);
        if (left != null) {
            return calling.apply(batch, left);
        }
        if (batch.open().stream().limit(1).anyMatch(settler.quarantine()::runsAlone)
                && !gate.tryEnter(this, context.now(), context.settings().timeout())) {
            batch.apply(new Judgement.Repeat(Map.of(), context.now() + GATE_WAIT_MILLIS));
            return null;
        }
        try {
            Judgement.Bypass bypass = batch.isPrepared() ? null : planning.prepare(batch);
            if (bypass != null) {
                return bypass;
            } else if (context.settings().parallelism() > 1) {
                parallel.takeOver(batch);
                return null;
            }
            return planning.plan(batch, plan -> follow(batch, plan));
        } finally {
            gate.leave(this);
        }
    }

    private Judgement.@Nullable Bypass follow(Batch batch, Plan plan) {
        if (plan.messages().isEmpty()) {
            settler.settle(batch, Cut.of(batch, message -> true));
            return null;
        }
        List<Message> inSeries = series.next(batch);
        return inSeries.size() > 1
                ? series.call(batch, inSeries)
                : planning.strikes().around(batch, plan.messages(), () -> call(batch, plan));
    }

    /** The call's transaction settles every verdict up to the messages that it handled, and moves the position. */
    private Judgement.@Nullable Bypass call(Batch batch, Plan plan) {
        Calling.Drafting<Settler.Draft> drafting = (handled, named) ->
                plan.breaksKeyOrder(handled, named, context.settings().holdKey())
                        ? null
                        : settler.draft(batch, Cut.after(batch, plan, handled, named));
        Outcome<Calling.Proposal<Settler.Draft>> outcome = caller.call(
                calling.callOf(batch, plan, () -> lookAhead(batch, plan.messages())),
                thrown -> calling.propose(batch, plan, thrown, drafting),
                timeout -> unfinished.accept(batch, calling.abandoned(batch, plan, timeout)));
        if (outcome instanceof Outcome.Submitted<Calling.Proposal<Settler.Draft>> submitted) {
            calling.apply(batch, submitted.proposal().judgement());
            settler.submitted(batch, requireNonNull(submitted.proposal().draft()), submitted.commit());
            return null;
        }
        return calling.failed(batch, plan, outcome);
    }

    /** Started any earlier, it would take the processor that the database needs to begin the transaction. */
    private void lookAhead(Batch batch, List<Message> calledWith) {
        // After a crash, a record that kills the process as it is decoded must do so in its own turn.
        if (!batch.isCrashSuspect() && !settler.quarantine().remembersCrashes()) {
            planning.lookahead().start();
        }
        planning.lookahead().calling(ids -> calledWith.forEach(message -> message.addIdsTo(ids)));
    }
}
