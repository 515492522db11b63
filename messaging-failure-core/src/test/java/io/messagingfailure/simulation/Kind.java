package io.messagingfailure.simulation;

/** How a message makes the simulated handler or decoder behave. */
public enum Kind {
    HEALTHY,
    /** The handler has nothing to do for it, so it succeeds in an outage too. */
    IGNORED,
    /** Throws an unclassified exception for the first three seconds. */
    FLAKY,
    /** Named with a cause of its own for the first three seconds. */
    THROTTLED,
    /** Throws, for the first three seconds, an exception whose rule retries in place first. */
    LOCKED,
    /** Named as poison. */
    NAMED,
    /** Always throws an unclassified exception. */
    OPAQUE,
    /** Always throws an exception whose rule dead-letters at once. */
    INVALID,
    /** Always named with a cause whose rule dead-letters at once. */
    REJECTED,
    /** Leaves the transaction unable to commit. */
    BREAKS_COMMIT,
    UNDECODABLE,
    TOMBSTONE,
    /** Runs past the timeout. */
    HANGS,
    /** Runs past the timeout, ignores the interrupt, and writes when it has been abandoned. */
    DEAF,
    /** Kills the process. */
    KILLER,
    /** Always throws an exception whose rule discards. */
    STALE;

    boolean passes() {
        return this == FLAKY || this == THROTTLED || this == LOCKED;
    }

    public boolean isPoison() {
        return compareTo(NAMED) >= 0 && this != STALE;
    }
}
