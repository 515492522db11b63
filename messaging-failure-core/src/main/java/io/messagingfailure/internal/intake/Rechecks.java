package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.LaneSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses when a lane that is not suspended tries a failed row out of turn: to see whether an outage is over, or to
 * dead-letter a held row for which there is evidence now.
 */
final class Rechecks {

    private static final long PROBE_MILLIS = 10_000;

    /** After held rows have become dead letters, the messages behind them get this long to show whether that was right. */
    private static final long FOLLOW_MILLIS = 250;

    private static final long NEVER = Long.MAX_VALUE;

    private final InboxIndex inbox;
    private final Intake intake;
    private final OutageGuard guard;
    private long probeAt = NEVER;
    private long condemnAt;
    private boolean likeliestHasTurn;
    private int recoveries;

    Rechecks(Intake intake, OutageGuard guard) {
        this.inbox = intake.inbox();
        this.intake = intake;
        this.guard = guard;
    }

    /** Makes due every row that may be tried out of turn. */
    void tryAllNow(long now) {
        candidates(now).toList().forEach(entry -> inbox.runnable.makeDue(entry, now));
    }

    long nextAt() {
        return mayCondemn() ? Math.min(probeAt, condemnAt) : probeAt;
    }

    @Nullable
    Batch next(long now) {
        if (recoveries != guard.recoveries()) {
            recoveries = guard.recoveries();
            tryAllNow(now);
        }
        condemnAt = condemnAt == NEVER ? now + FOLLOW_MILLIS : condemnAt;
        if (now >= condemnAt && mayCondemn()) {
            condemnAt = NEVER;
            return intake.load(affordable(), Batch.Purpose.PROBE);
        }
        boolean waiting =
                inbox.count(Standing.HELD) + inbox.count(Standing.PROBED) > 0 || (isFull() && inbox.doubted() > 0);
        boolean due = waiting && now >= probeAt;
        probeAt = !waiting ? NEVER : due || probeAt == NEVER ? now + PROBE_MILLIS : probeAt;
        if (!due) {
            return null;
        }
        // The likeliest victim may be poison after all, so the others get their turn too.
        likeliestHasTurn = !likeliestHasTurn;
        return intake.probe(
                candidates(now)
                        .min(likeliestHasTurn ? RunnableRows.LIKELIEST_VICTIM : RunnableRows.LEAST_RECENTLY_TRIED),
                Batch.Purpose.PROBE);
    }

    private boolean mayCondemn() {
        return inbox.count(Standing.HELD) > 0
                && guard.allowance() > 0
                && inbox.runnable.heldAfter(guard.sparedUpTo()).findAny().isPresent();
    }

    private List<Entry> affordable() {
        LaneSettings settings = intake.context().settings();
        List<Entry> chosen = new ArrayList<>();
        int followed = 0;
        long bytes = 0;
        for (Entry entry : inbox.runnable
                .heldAfter(guard.sparedUpTo())
                .limit(Math.min(guard.allowance(), settings.batchSize()))
                .toList()) {
            followed += entry.next != null ? 1 : 0;
            bytes += entry.bytes;
            if (!chosen.isEmpty() && (followed > guard.pace() || bytes > settings.batchBytes())) {
                break;
            }
            chosen.add(entry);
        }
        return Intake.leastSuspect(chosen, settings.batchSize());
    }

    /** A full inbox stops all other work, so then not even a rule's long delay is waited out. */
    private Stream<Entry> candidates(long now) {
        boolean full = isFull();
        return inbox.runnable
                .all()
                .filter(entry -> entry.dueAt > now)
                .filter(entry -> switch (entry.attempts.standing()) {
                    case HELD, PROBED -> true;
                    case DOUBTED -> full;
                    case NONE, TRANSIENT -> false;
                });
    }

    private boolean isFull() {
        return intake.room() <= 0;
    }
}
