package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import java.util.List;

/**
 * What a parallel call commits with the handler's writes: the end of the messages that it handled, and no position. The
 * lane prepares it, and the call's thread fills it in.
 */
public final class Receipt {

    /** A receipt that is filled in. */
    public record Draft(Cut cut, SettlementBuilder builder, Settlement settlement) implements Call.Proposal {}

    private final SettlementBuilder builder;
    private final Position claim;
    private final List<RowId> gone;

    /** @param messages stored, of one partition, and looked up by {@link Overtaking} */
    public Receipt(Settler settler, List<Message> messages) {
        this.builder = new SettlementBuilder(
                settler.context(), new InboxIndex(), settler.overtaking().updateOf(messages));
        this.claim = settler.claims().of(messages.get(0).partition);
        this.gone = settler.unsealed().before(messages);
    }

    /** It reads nothing of the lane's, and is for one use. */
    public Draft draft(Cut cut) {
        cut.settled().forEach(on -> builder.add(on.message(), on.verdict()));
        return new Draft(
                cut, builder, builder.build(cut.messageIds(), List.of(claim), new Fence(Fence.Mode.SHARE, gone)));
    }
}
