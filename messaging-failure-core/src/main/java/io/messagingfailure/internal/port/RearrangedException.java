package io.messagingfailure.internal.port;

import java.io.Serial;
import java.util.BitSet;

/** The handler failed after it or its advice had changed its list, so an index could mean either of two items. */
public final class RearrangedException extends Exception {

    @Serial
    private static final long serialVersionUID = 1L;

    private final BitSet places;
    private final boolean replaced;

    /**
     * @param failure what the handler threw
     * @param places the indexes that no longer hold the item that the handler was given there
     * @param replaced whether advice gave the method another batch, so that it cannot speak for the lane's
     */
    public RearrangedException(Throwable failure, BitSet places, boolean replaced) {
        super(null, failure, false, false);
        this.places = places;
        this.replaced = replaced;
    }

    public BitSet places() {
        return places;
    }

    public boolean replaced() {
        return replaced;
    }
}
