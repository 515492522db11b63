package io.messagingfailure.deadletter;

import java.util.Collection;
import java.util.List;

/**
 * The dead letters to replay or discard. Messages that were coalesced go together: selecting one selects them all.
 * It is immutable, and its methods refuse bad arguments with {@link OperationException}.
 */
public final class Selection {

    private final List<Long> ids;
    private final DeadLetterFilter filter;
    private final long limit;
    private final boolean dryRun;
    private final boolean includesOvertaken;

    private Selection(List<Long> ids, DeadLetterFilter filter, long limit, boolean dryRun, boolean includesOvertaken) {
        this.ids = ids;
        this.filter = filter;
        this.limit = limit;
        this.dryRun = dryRun;
        this.includesOvertaken = includesOvertaken;
    }

    /** From 1 to {@value DeadLetters#MAX_SIZE} dead letters. If one does not exist, the action changes nothing. */
    public static Selection of(Collection<Long> ids) {
        if (ids.isEmpty() || ids.size() > DeadLetters.MAX_SIZE) {
            throw OperationException.invalid(
                    "Give 1 to " + DeadLetters.MAX_SIZE + " ids, not " + ids.size() + ", or use a filter.");
        }
        return new Selection(
                ids.stream().distinct().sorted().toList(), DeadLetterFilter.ANY, Long.MAX_VALUE, false, false);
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
        return new Selection(List.of(), filter, Long.MAX_VALUE, false, false);
    }

    /** Every dead letter. */
    public static Selection all() {
        return new Selection(List.of(), DeadLetterFilter.ANY, Long.MAX_VALUE, false, false);
    }

    /** No more than {@code max}, the oldest of each partition in turn. Coalesced ones count as one. */
    public Selection withLimit(long max) {
        if (max < 1) {
            throw OperationException.invalid("The limit must be at least 1, not " + max + ".");
        }
        return new Selection(ids, filter, max, dryRun, includesOvertaken);
    }

    /** Makes the action report what it would do, and change and record nothing. */
    public Selection asDryRun() {
        return new Selection(ids, filter, limit, true, includesOvertaken);
    }

    /**
     * Makes a replay or an edit also take {@linkplain DeadLetterSummary#overtaken() overtaken} dead letters, which then
     * take effect after later messages of their keys. A discard takes them anyway.
     */
    public Selection includeOvertaken() {
        return new Selection(ids, filter, limit, dryRun, true);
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

    /** Describes it as the audit trail does. */
    @Override
    public String toString() {
        return (ids.isEmpty() ? filter.toString() : "ids=" + ids)
                + (limit == Long.MAX_VALUE ? "" : ", limit=" + limit)
                + (includesOvertaken ? ", includeOvertaken" : "");
    }
}
