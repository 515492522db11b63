package io.messagingfailure.internal.failure;

import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.LaneSettings;

/**
 * The guard's account of how well the handler works, and of the dead letters that this allows. Each settlement changes
 * a copy, which takes this one's place if it commits.
 *
 * <p>Successes earn dead letters, at the rate that {@code failure-ratio} would need. They earn nothing while the guard
 * is <i>holding</i>, which it does for two reasons. One is too many failures among the last messages. The other is that
 * failures go by key: blocked keys make no attempts, so only the messages that follow a dead letter can show it.
 */
final class Evidence {

    private static final int LETTER = 1_000;
    private static final int WINDOW = 100;
    private static final int FOLLOWER_WINDOW = 20;
    private static final int FEWEST_FAILED_FOLLOWERS = 5;

    /**
     * A share of failures just above the ratio dips below it again and again. So a hold starts a debt, which failures
     * raise and successes pay off, and nothing is earned until it is paid.
     */
    private static final int FIRST_DEBT = 20;

    private static final int HOLDING_DEBT = 80;
    private static final int MOST_DEBT = 100;

    private final int base;
    private final double ratio;
    private final long earning;
    private long balance;
    private int debt;
    private int spent;
    private boolean keysFail;

    /** One bit for each of the last messages, set for a failure. The newest is the lowest. */
    private long newer;

    private long older;
    private int failedFollowers;
    private int healthyFollowers;

    Evidence(LaneSettings settings) {
        this.base = Math.max(0, settings.guardThreshold() - 1);
        this.ratio = settings.failureRatio();
        this.earning = Math.max(1, Math.round(LETTER / price()));
    }

    Evidence(Evidence other) {
        this.base = other.base;
        this.ratio = other.ratio;
        this.earning = other.earning;
        this.newer = other.newer;
        this.older = other.older;
        this.failedFollowers = other.failedFollowers;
        this.healthyFollowers = other.healthyFollowers;
        restore(other.stored());
    }

    void restore(GuardState.Allowance stored) {
        balance = stored.balance();
        debt = stored.debt();
        spent = stored.spent();
        keysFail = stored.keysFail();
    }

    GuardState.Allowance stored() {
        return new GuardState.Allowance(balance, debt, spent, keysFail);
    }

    /** Joins two partitions' accounts. One that is in credit may have been stored later than it was earned. */
    static GuardState.Allowance merge(GuardState.Allowance a, GuardState.Allowance b) {
        long least = Math.min(a.balance(), b.balance());
        return new GuardState.Allowance(
                least < 0 ? least : Math.max(a.balance(), b.balance()),
                Math.max(a.debt(), b.debt()),
                Math.max(a.spent(), b.spent()),
                a.keysFail() || b.keysFail());
    }

    /** Whether an owner that found {@code stored} would go on much as one that found {@code current}. */
    static boolean isAsGood(GuardState.Allowance stored, GuardState.Allowance current) {
        return Math.min(0, stored.balance()) == Math.min(0, current.balance())
                && (stored.debt() > 0) == (current.debt() > 0)
                && (stored.debt() >= HOLDING_DEBT) == (current.debt() >= HOLDING_DEBT)
                && stored.spent() == current.spent()
                && stored.keysFail() == current.keysFail();
    }

    /** How many successes earn one dead letter. */
    double price() {
        return (1 - ratio) / ratio;
    }

    void succeeded() {
        remember(0);
        if (debt > 0) {
            debt--;
        } else if (!isHolding()) {
            balance += earning;
        }
    }

    /** A message has failed for the first time. */
    void failed() {
        remember(1);
        if (debt > 0) {
            debt = (int) Math.min(MOST_DEBT, debt + Math.round(price()));
        } else if (failsTooOften()) {
            debt = FIRST_DEBT;
        }
    }

    private void remember(long bit) {
        older = (older << 1 | newer >>> 63) & ((1L << (WINDOW - Long.SIZE)) - 1);
        newer = newer << 1 | bit;
    }

    /** The first attempt of a message whose key's last one became a dead letter. */
    void followed(boolean failed) {
        int window = (1 << FOLLOWER_WINDOW) - 1;
        failedFollowers = (failedFollowers << 1 | (failed ? 1 : 0)) & window;
        healthyFollowers = (healthyFollowers << 1 | (failed ? 0 : 1)) & window;
        int failures = Integer.bitCount(failedFollowers);
        if (!keysFail && failures >= FEWEST_FAILED_FOLLOWERS && failures > Integer.bitCount(healthyFollowers)) {
            keysFail = true;
            // The dead letters before these messages were the first of this hold.
            spent = Math.max(spent, FEWEST_FAILED_FOLLOWERS);
        }
    }

    void keysRecovered() {
        keysFail = false;
        failedFollowers = 0;
    }

    /** How many dead letters with a message behind them may be made before those messages have been tried. */
    int pace() {
        return FEWEST_FAILED_FOLLOWERS * (1 + Integer.bitCount(healthyFollowers));
    }

    boolean failsTooOften() {
        return Long.bitCount(newer) + Long.bitCount(older) > ratio * WINDOW + 1e-9 || debt >= HOLDING_DEBT;
    }

    boolean keysFail() {
        return keysFail;
    }

    boolean isHolding() {
        return keysFail || failsTooOften();
    }

    /** How many dead letters may be made now. */
    int allowance(boolean asIfHolding) {
        int earned = (int) (base + Math.floorDiv(balance, LETTER));
        return Math.max(0, asIfHolding || isHolding() ? Math.min(earned, base - spent) : earned);
    }

    /** @param letters negative for a refund */
    void spend(int letters, boolean asIfHolding) {
        balance -= (long) letters * LETTER;
        spent = Math.max(0, spent + (asIfHolding || isHolding() ? letters : 0));
    }

    /** Ends a settlement. What is earned beyond the start lasts only while failed messages wait for it. */
    void close(int doubtedRows, int heldRows) {
        balance = Math.min(balance, (long) doubtedRows * LETTER);
        if (heldRows == 0 && debt == 0 && !isHolding() && balance >= 0) {
            spent = 0;
        }
    }
}
