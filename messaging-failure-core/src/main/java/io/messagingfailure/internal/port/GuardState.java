package io.messagingfailure.internal.port;

/**
 * What the outage guard keeps with each position, so that it follows the partition through restarts and rebalances.
 *
 * @param mark the sequence number up to which failures join no streak, because a later message has succeeded
 * @param streak how many messages newer than the mark have failed since the last success
 * @param heldMillis for how long the guard has held messages back, since it began to or last released some
 * @param released whether {@code release-after} has freed messages since the last success
 */
public record GuardState(long mark, int streak, long heldMillis, boolean released, Allowance allowance) {

    public static final GuardState INITIAL = new GuardState(0, 0, 0, false, new Allowance(0, 0, 0, false));

    /** A lane that has held messages back for this long says that it is suspended. */
    public static final long REPORTED_MILLIS = 30_000;

    /** As {@code heldMillis}, it tells the next owner that an operator has asked for a release. */
    public static final long RELEASE_ASKED = 1L << 60;

    /**
     * How many unclassified failures may become dead letters.
     *
     * @param balance thousandths of a dead letter, above or below the {@code threshold - 1} that a lane starts with
     * @param debt how many successes must come before any earns again, after too many failures
     * @param spent the dead letters that were made while the guard was holding
     * @param keysFail whether most messages that followed a dead letter of their key failed too
     */
    public record Allowance(long balance, int debt, int spent, boolean keysFail) {}

    public GuardState withStreak(long newMark, int newStreak) {
        return new GuardState(newMark, newStreak, heldMillis, released, allowance);
    }

    public GuardState withHeldMillis(long millis) {
        return new GuardState(mark, streak, millis, released, allowance);
    }
}
