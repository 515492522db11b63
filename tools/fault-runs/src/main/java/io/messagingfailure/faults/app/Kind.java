package io.messagingfailure.faults.app;

/** What the handler does with an order. */
public enum Kind {
    HEALTHY,
    /** Fails until it has once failed alone, so it succeeds on its first retry. */
    FLAKY,
    NAMED_POISON,
    OPAQUE_POISON,
    /** Calls {@link Runtime#halt}. */
    HALT,
    /** Gets the process a SIGKILL, as the kernel's OOM killer would send. */
    SIGKILL;

    public boolean isPoison() {
        return this != HEALTHY && this != FLAKY;
    }
}
