package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.settle.Settler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a lane does about a failure that its rules bypass. */
record Bypasses(LaneContext context, Settler settler, LaneBackoff backoff) {

    /** @throws StopException if {@code on-bypass} says to stop */
    void met(Batch batch, Judgement.Bypass bypass) {
        context.listener().counted(LaneListener.Count.BYPASSED, bypass.messages());
        if (batch.open().stream().anyMatch(Message::isReplay)) {
            putOffReplays(batch, settler.replays().putOff(bypass.rule(), batch.open()));
        }
        if (!batch.open().isEmpty()) {
            backoff.bypassed(bypass.rule());
        }
    }

    /** A bypassed failure must not let replays pause live traffic. Those that have no row simply stay queued. */
    private void putOffReplays(Batch batch, long until) {
        List<Message> replays = batch.open().stream().filter(Message::isReplay).toList();
        if (replays.stream().anyMatch(Message::isStored)) {
            Map<Message, Verdict> verdicts = new HashMap<>();
            replays.forEach(replay ->
                    verdicts.put(replay, new Verdict.Excused(until, replay.row.attempts(), replay.row.failure())));
            batch.apply(new Judgement.Decided(verdicts));
            settler.settle(batch, Cut.of(batch, Message::isReplay));
        } else {
            replays.forEach(
                    replay -> replay.members().forEach(member -> settler.inbox().setTaken(member, false)));
            batch.drop(Message::isReplay);
        }
    }
}
