package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.MessageId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The step that turns records into items, and drops those whose id was handled before. */
record Decoding(
        LaneContext context,
        Judge judge,
        OutageGuard guard,
        Watchdog watchdog,
        Vigil vigil,
        BooleanSupplier stopping,
        Unfinished unfinished) {

    /**
     * Gives each message that may run an item that no call has touched, or a verdict. It stops early once enough have
     * failed in a row to suspend the lane, since a decoder that is down may take long over each.
     *
     * @param ahead what has been done ahead for these messages
     */
    Judgement.@Nullable Bypass decode(Batch batch, List<Message> messages, Lookahead.@Nullable Job ahead) {
        Set<MessageId> ids = new HashSet<>();
        Plan.Streak streak = guard.streak();
        streak.interrupt();
        Judgement.Bypass bypass = null;
        AtomicInteger current = new AtomicInteger();
        Watchdog.Watch watch = watchdog.watch(
                null,
                timeout -> unfinished.accept(
                        batch, judge.undecoded(messages.get(current.get()), new Decoded.Undecodable(timeout, true))));
        for (int i = 0; i < messages.size() && bypass == null; i++) {
            Message message = messages.get(i);
            if (!message.isUndecided() || (message.isDecoded() && batch.isPrepared())) {
                continue;
            }
            current.lazySet(i);
            Decoded.Item ready = ahead == null ? null : ahead.item(i, message.row.envelope());
            Decoded decoded = ready != null ? ready : decode(message, watch);
            if (decoded instanceof Decoded.Item item) {
                boolean lookUp = (message.item() == null || !batch.isPrepared()) && item.messageId() != null;
                batch.decoded(message, item);
                if (lookUp && (ready == null || !requireNonNull(ahead).isNew(item))) {
                    decodeSuperseded(batch, message, watch);
                    message.addIdsTo(ids);
                }
                streak.interrupt();
            } else if (stopping.getAsBoolean()) {
                break;
            } else {
                if (decoded instanceof Decoded.Undecodable failure) {
                    vigil.failed(failure.cause());
                }
                Judgement judgement = judge.undecoded(message, decoded);
                batch.apply(judgement);
                bypass = judgement instanceof Judgement.Bypass bypassed ? bypassed : null;
                if (judgement instanceof Judgement.Undecoded failed && streak.endsWith(message, failed.verdict())) {
                    break;
                }
            }
        }
        watch.stop(null);
        batch.seen(ids.isEmpty() ? Set.of() : context.store().seen(ids));
        return bypass;
    }

    /** A record after one that ran out of time has its own time. */
    private Decoded decode(Message message, Watchdog.Watch watch) {
        Decoded decoded = context.handler().decode(message.row.envelope());
        if (!(decoded instanceof Decoded.Undecodable) && !watch.hasExpired()) {
            return decoded;
        }
        Throwable timeout = watch.stop(decoded instanceof Decoded.Undecodable failure ? failure.cause() : null);
        watch.start(null);
        return timeout != null && decoded instanceof Decoded.Undecodable
                ? new Decoded.Undecodable(timeout, true)
                : decoded;
    }

    /** Their ids are remembered with their winner's. */
    private void decodeSuperseded(Batch batch, Message winner, Watchdog.Watch watch) {
        for (Message loser : winner.members()) {
            if (loser.item() == null && decode(loser, watch) instanceof Decoded.Item item) {
                batch.decoded(loser, item);
            }
        }
    }
}
