package io.messagingfailure.deadletter;

/**
 * A bean that sees every dead letter before it is stored, and may change it. Interceptors run in bean order, on a
 * lane's thread, inside the transaction that stores the dead letter.
 *
 * <p>If one throws, the message stays in the inbox and the write is tried again, so an interceptor may see a message
 * more than once. What it writes through the store's {@code DataSource} commits only with the dead letter.
 */
@FunctionalInterface
public interface DeadLetterInterceptor {

    /** Returns the dead letter to store: the argument, or a changed copy of it. */
    DeadLetter intercept(DeadLetter deadLetter);
}
