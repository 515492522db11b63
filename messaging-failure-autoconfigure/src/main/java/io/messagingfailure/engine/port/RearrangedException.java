package io.messagingfailure.engine.port;

import java.io.Serial;
import java.util.BitSet;

/** The handler failed after it had changed its list, so an index could mean either of two items. */
public final class RearrangedException extends Exception {

    @Serial
    private static final long serialVersionUID = 1L;

    private final BitSet places;

    /**
     * @param failure what the handler threw
     * @param places the indexes that no longer hold the item that the handler was given there
     */
    public RearrangedException(Throwable failure, BitSet places) {
        super(null, failure, false, false);
        this.places = places;
    }

    public BitSet places() {
        return places;
    }
}
