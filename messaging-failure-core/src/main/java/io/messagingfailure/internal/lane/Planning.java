package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Coalescing;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.settle.Settler;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The steps before a call: preparing a new batch, and planning its next call. */
record Planning(
        LaneContext context,
        Settler settler,
        Judge judge,
        Decoding decoding,
        Strikes strikes,
        Lookahead lookahead,
        BooleanSupplier stopping) {

    /** Readies a new batch: what must not run gets its verdict, and the rest is decoded and coalesced. */
    Judgement.@Nullable Bypass prepare(Batch batch) {
        Quarantine quarantine = settler.quarantine();
        List<Message> messages = batch.open();
        boolean fromKafka = messages.get(0).isFresh();
        Lookahead.Job ahead = fromKafka ? lookahead.end() : null;
        batch.suspectOfCrashes(messages.stream().anyMatch(quarantine::suspects));
        if (fromKafka && (batch.isCrashSuspect() || context.settings().inboxAlways())) {
            settler.keep(batch, messages, message -> message.row.attempts());
        }
        settler.overtaking().lookUp(messages);
        skipReplays(batch);
        if (batch.isCrashSuspect()) {
            batch.decide(quarantine::isGuilty, judge.poison(new Quarantine.ProcessCrashException()));
        }
        Judgement.Bypass bypass = strikes.around(batch, messages, () -> decoding.decode(batch, messages, ahead));
        if (bypass == null) {
            batch.prepared(Coalescing.of(batch));
        }
        return bypass;
    }

    /**
     * Plans the next call, with items that no call has touched, and passes the plan on. It passes none if decoding is
     * bypassed or the lane is stopping.
     */
    Judgement.@Nullable Bypass plan(Batch batch, Function<Plan, Judgement.@Nullable Bypass> next) {
        Judgement.Bypass bypass = null;
        while (bypass == null && !stopping.getAsBoolean()) {
            skipReplays(batch);
            Plan plan = Plan.next(
                    batch, context.settings().callSize(), settler.guard().streak());
            List<Message> messages = plan.messages();
            if (messages.stream().allMatch(Message::isDecoded)) {
                return next.apply(plan);
            }
            // An earlier call may have changed the items. Decoding them afresh can fail, so the call is planned again.
            bypass = strikes.around(batch, messages, () -> decoding.decode(batch, messages, null));
        }
        return bypass;
    }

    private void skipReplays(Batch batch) {
        batch.apply(settler.replays().withdrawals().verdicts(batch.open()));
        batch.apply(settler.overtaking().skipped(batch.open()));
    }
}
