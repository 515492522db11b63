package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.call.Outcome;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.settle.Settler;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls a handler that commits each message itself with one message after another, and settles them together. A
 * settlement for each would double the commits and make none of them exactly once. A series ends within its step, so a
 * rebalance or a stop finds everything settled.
 */
record CallSeries(Planning planning, Calling calling, Caller caller) {

    /** No call starts later than this in a series, which bounds what a crash repeats. */
    static final long MAX_MILLIS = 1_000;

    /** The messages of the next series. None or one means that a plain call will do. */
    List<Message> next(Batch batch) {
        LaneContext context = planning.context();
        if (!context.handler().commitsItself() || context.settings().callSize() > 1 || batch.isCrashSuspect()) {
            return List.of();
        }
        Plan together =
                Plan.next(batch, Integer.MAX_VALUE, planning.settler().guard().streak());
        return together.duplicates().isEmpty()
                ? together.messages().stream().takeWhile(Message::isDecoded).toList()
                : List.of();
    }

    Judgement.@Nullable Bypass call(Batch batch, List<Message> messages) {
        long end = planning.context().now() + MAX_MILLIS;
        int done = 0;
        do {
            Plan plan = new Plan(List.of(messages.get(done)), List.of());
            Outcome<Calling.Proposal<Settler.Draft>> outcome = caller.call(
                    calling.callOf(batch, plan, () -> {}),
                    thrown -> calling.propose(batch, plan, thrown, (handled, named) -> null),
                    timeout -> planning.decoding().unfinished().accept(batch, calling.abandoned(batch, plan, timeout)));
            if (!(outcome instanceof Outcome.Returned)) {
                settle(batch, messages.subList(0, done));
                return calling.failed(batch, plan, outcome);
            }
        } while (++done < messages.size() && mayGoOn(end));
        settle(batch, messages.subList(0, done));
        return null;
    }

    private boolean mayGoOn(long end) {
        Control control = planning.context().control().get();
        return planning.context().now() < end
                && !planning.stopping().getAsBoolean()
                && control != null
                && !control.paused();
    }

    private void settle(Batch batch, List<Message> handled) {
        if (!handled.isEmpty()) {
            batch.apply(new Judgement.Handled(handled.size()));
            planning.settler().settle(batch, Cut.after(batch, new Plan(handled, List.of()), handled, Map.of()));
        }
    }
}
