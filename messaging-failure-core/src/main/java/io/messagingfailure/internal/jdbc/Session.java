package io.messagingfailure.internal.jdbc;

import java.util.function.BooleanSupplier;

/**
 * What the store has done to a connection for one transaction.
 *
 * @param intact tells, once, whether the server is still in the transaction that was begun
 * @param restore undoes the settings, after the transaction
 */
record Session(BooleanSupplier intact, Runnable restore) {

    static final Session UNTOUCHED = new Session(() -> true, () -> {});

    /** One whose transaction is not watched. */
    static Session restoredBy(Runnable restore) {
        return new Session(() -> true, restore);
    }
}
