package io.messagingfailure.internal.call;

import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Origins;
import io.messagingfailure.internal.port.Settlement;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of the handler.
 *
 * @param items at least one, all of the same group
 * @param onHandlerStart runs when the transaction has begun, just before the handler
 */
public record Call(List<Decoded.Item> items, Origins origins, Runnable onHandlerStart) {

    /**
     * What the call ended with.
     *
     * @param rearranged the places in the handler's list that no longer hold the item that it was given there
     * @param replaced whether advice gave the method another list, so that it cannot speak for the lane's
     */
    public record Thrown(Throwable cause, BitSet rearranged, boolean replaced) {

        public Thrown(Throwable cause) {
            this(cause, new BitSet(), false);
        }
    }

    /** What its maker wants done once the handler has ended, while the transaction is still open. */
    public interface Proposal {

        /** What to commit with the handler's writes, or null to roll them back. */
        @Nullable
        Settlement settlement();
    }
}
