package io.messagingfailure.deadletter;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters to replay or discard. Messages that were coalesced go together: selecting one selects them all.
 * It is immutable, and its methods refuse bad arguments with {@link OperationException}.
 */
public final class Selection {

    private static final int MAX_RATE = 1_000_000;

    private final List<Long> ids;
    private final DeadLetterFilter filter;
    private final long limit;
    private final boolean dryRun;
    private final boolean includesOvertaken;
    private final @Nullable String dryRunToken;
    private final int perSecond;
    private final boolean keepsGoing;

    private Selection(List<Long> ids, DeadLetterFilter filter) {
        this(ids, filter, Long.MAX_VALUE, false, false, null, 0, false);
    }

    private Selection(
            List<Long> ids,
            DeadLetterFilter filter,
            long limit,
            boolean dryRun,
            boolean includesOvertaken,
            @Nullable String dryRunToken,
            int perSecond,
            boolean keepsGoing) {
        this.ids = ids;
        this.filter = filter;
        this.limit = limit;
        this.dryRun = dryRun;
        this.includesOvertaken = includesOvertaken;
        this.dryRunToken = dryRunToken;
        this.perSecond = perSecond;
        this.keepsGoing = keepsGoing;
    }

    /** From 1 to {@value DeadLetters#MAX_SIZE} dead letters. An action skips those that do not exist, and fails if none does. */
    public static Selection of(Collection<Long> ids) {
        if (ids.isEmpty() || ids.size() > DeadLetters.MAX_SIZE) {
            throw OperationException.invalid(
                    "Give 1 to " + DeadLetters.MAX_SIZE + " ids, not " + ids.size() + ", or use a filter.");
        }
        return new Selection(ids.stream().distinct().sorted().toList(), DeadLetterFilter.ANY);
    }

    /** One dead letter. */
    public static Selection of(long id) {
        return of(List.of(id));
    }

    /** Those that match a filter, which must have a condition. */
    public static Selection matching(DeadLetterFilter filter) {
        if (filter.isEmpty()) {
            throw OperationException.invalid(
                    "The filter has no condition. To act on every dead letter, say \"all\" explicitly.");
        }
        return new Selection(List.of(), filter);
    }

    /** Every dead letter. */
    public static Selection all() {
        return new Selection(List.of(), DeadLetterFilter.ANY);
    }

    /** No more than {@code max}, the oldest of each partition in turn. Coalesced ones count as one. */
    public Selection withLimit(long max) {
        if (max < 1) {
            throw OperationException.invalid("The limit must be at least 1, not " + max + ".");
        }
        return new Selection(ids, filter, max, dryRun, includesOvertaken, dryRunToken, perSecond, keepsGoing);
    }

    /** Makes the action report what it would do, and change and record nothing. */
    public Selection asDryRun() {
        return new Selection(ids, filter, limit, true, includesOvertaken, dryRunToken, perSecond, keepsGoing);
    }

    /**
     * Makes a replay or an edit also take {@linkplain DeadLetterSummary#overtaken() overtaken} dead letters, which then
     * take effect after later messages of their keys. A discard takes them anyway.
     */
    public Selection includeOvertaken() {
        return new Selection(ids, filter, limit, dryRun, true, dryRunToken, perSecond, keepsGoing);
    }

    /**
     * Makes a replay or a discard take only dead letters that its dry run counted, those counted as overtaken included.
     * It leaves what was stored or has failed again since. The ids or the filter must be the dry run's.
     *
     * @param token the {@link ActionResult#dryRunToken()} of that dry run
     */
    public Selection countedBy(@Nullable String token) {
        if (token == null) {
            throw OperationException.invalid(
                    "The dryRunToken is null. Only a dry run of a replay or a discard has one.");
        }
        return new Selection(ids, filter, limit, dryRun, includesOvertaken, token, perSecond, keepsGoing);
    }

    /** Makes a replay begin no more than so many dead letters a second, from 1 to 1,000,000, over all instances. */
    public Selection withRate(int maxPerSecond) {
        if (maxPerSecond < 1 || maxPerSecond > MAX_RATE) {
            throw OperationException.invalid(
                    "The rate must be from 1 to " + MAX_RATE + " a second, not " + maxPerSecond + ".");
        }
        return new Selection(ids, filter, limit, dryRun, includesOvertaken, dryRunToken, maxPerSecond, keepsGoing);
    }

    /** Makes a replay go on although most of what it tries fails again. */
    public Selection keepGoing() {
        return new Selection(ids, filter, limit, dryRun, includesOvertaken, dryRunToken, perSecond, true);
    }

    /** The ids, or none if the filter selects. */
    public List<Long> ids() {
        return ids;
    }

    public DeadLetterFilter filter() {
        return filter;
    }

    /** The limit, which is {@link Long#MAX_VALUE} if there is none. */
    public long limit() {
        return limit;
    }

    public boolean isDryRun() {
        return dryRun;
    }

    public boolean includesOvertaken() {
        return includesOvertaken;
    }

    /** What {@link #countedBy} was given, if anything. */
    public @Nullable String dryRunToken() {
        return dryRunToken;
    }

    /** What {@link #withRate} was given, or 0. */
    public int perSecond() {
        return perSecond;
    }

    public boolean keepsGoing() {
        return keepsGoing;
    }

    /** Describes it as the audit trail does. */
    @Override
    public String toString() {
        return (ids.isEmpty() ? filter.toString() : "ids=" + ids)
                + (limit == Long.MAX_VALUE ? "" : ", limit=" + limit)
                + (includesOvertaken ? ", includeOvertaken" : "")
                + (dryRunToken == null ? "" : ", as counted by a dry run");
    }
}
