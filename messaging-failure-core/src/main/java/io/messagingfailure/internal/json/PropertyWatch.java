package io.messagingfailure.internal.json;

import org.jspecify.annotations.Nullable;

/** Looks at the names of one payload as Jackson reads them. */
abstract class PropertyWatch {

    /** How deep the payload's objects lie: 1, or more in a list, a map or a wrapper. */
    final int depth;

    PropertyWatch(int depth) {
        this.depth = depth;
    }

    abstract <X extends Exception> void look(Tokens<X> tokens) throws X;

    /** What the names should have been, if there were some and none of them fits. */
    abstract @Nullable KnownProperties unmatched();

    /** Refuses a payload that has been read, if it has properties and none of them is known. */
    final void afterRead() {
        refuseMisfit(null);
    }

    /** A constructor may have refused the missing values, which would hide why they are missing. */
    final void afterFailure(Tokens<?> tokens, Exception failure) {
        if (tokens.token() == Tokens.Token.END_OBJECT && tokens.level() < depth) {
            refuseMisfit(failure);
        }
    }

    private void refuseMisfit(@Nullable Exception cause) {
        KnownProperties known = unmatched();
        if (known != null) {
            throw new MisfitException(known, cause);
        }
    }
}
