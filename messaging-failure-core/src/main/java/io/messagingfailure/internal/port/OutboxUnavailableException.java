package io.messagingfailure.internal.port;

import io.messagingfailure.ApplyItemException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/** The outbox cannot take a record for now. No message is to blame. The message is safe to log. */
public final class OutboxUnavailableException extends TransientDataAccessResourceException {

    @Serial
    private static final long serialVersionUID = 1L;

    public OutboxUnavailableException(String message, @Nullable Throwable cause) {
        super(message);
        initCause(cause);
    }

    /** Throws the store's failure if the outbox is among the causes of what a handler threw, or of an item it named. */
    public static void rethrowFrom(Throwable thrown) {
        for (Throwable link : Failures.chain(thrown)) {
            if (link instanceof OutboxUnavailableException) {
                throw new StoreException(String.valueOf(link.getMessage()), link);
            } else if (link instanceof ApplyItemException named) {
                named.itemFailures().forEach(item -> rethrowFrom(item.cause()));
            }
        }
    }
}
