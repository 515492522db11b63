package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.failure.KeyTrial;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.Attempts.Standing;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the rows that are given up although no success speaks against them: in a release, or in a {@link KeyTrial}. */
final class WaysOut {

    private static final long LOOK_MILLIS = 1_000;

    /** A row that others wait for goes first. */
    private static final Comparator<Entry> ORDER =
            Comparator.<Entry, Boolean>comparing(entry -> entry.next == null).thenComparing(RunnableRows.BY_SEQ);

    private final InboxIndex inbox;
    private final Intake intake;
    private final OutageGuard guard;
    private final int threshold;
    private final Deque<Entry> toRelease = new ArrayDeque<>();
    private Batch.Purpose release = Batch.Purpose.TIMED_RELEASE;
    private int releasesLeft;
    private boolean asked;
    private long lookAt;

    WaysOut(Intake intake, OutageGuard guard) {
        this.inbox = intake.inbox();
        this.intake = intake;
        this.guard = guard;
        this.threshold = intake.context().settings().guardThreshold();
    }

    /** It begins with the next batch, since the present one may have the very row that is meant. */
    void askForRelease() {
        asked = true;
    }

    /**
     * Begins a release of up to {@code threshold} rows. An operator's also takes transient failures, and on top of
     * that every row that is out of retries.
     */
    private void release(Batch.Purpose kind) {
        boolean byOperator = kind == Batch.Purpose.OPERATOR_RELEASE;
        boolean transients = byOperator && (guard.isSuspended() || guard.waitsInVain());
        release = kind;
        toRelease.clear();
        toRelease.addAll(byOperator ? inbox.runnable.heldAfter(0).toList() : List.of());
        releasesLeft = threshold + toRelease.size();
        inbox.runnable
                .all()
                .filter(entry -> switch (entry.attempts.standing()) {
                    case HELD -> !byOperator;
                    case DOUBTED, NONE -> guard.isSuspended() && !entry.replay;
                    case TRANSIENT, PROBED -> transients;
                })
                .sorted(Comparator.<Entry, Boolean>comparing(entry -> !entry.attempts.failed())
                        .thenComparing(ORDER))
                .limit(threshold)
                .forEach(toRelease::add);
        guard.restartReleaseClock();
    }

    @Nullable
    Batch next(long now) {
        Batch.Purpose due = asked && guard.isEngaged()
                ? Batch.Purpose.OPERATOR_RELEASE
                : toRelease.isEmpty() ? guard.dueRelease() : null;
        asked = false;
        if (due != null) {
            release(due);
        }
        while (!toRelease.isEmpty()) {
            Entry entry = toRelease.remove();
            if (releasesLeft > 0 && inbox.isHead(entry)) {
                releasesLeft--;
                toRelease.addAll(entry.next == null ? List.of() : List.of(entry.next));
                return intake.load(List.of(entry), release);
            }
        }
        Entry next = guard.trial().key() != null ? inbox.headOf(guard.trial().key()) : beginTrial(now);
        if (next == null || next.taken) {
            guard.endTrial(now);
            return null;
        }
        return intake.load(List.of(next), Batch.Purpose.KEY_TRIAL);
    }

    private @Nullable Entry beginTrial(long now) {
        boolean goesOn = guard.trial().equals(KeyTrial.REFUNDED);
        if (!goesOn && (now < lookAt || !guard.isEngaged())) {
            return null;
        }
        lookAt = now + LOOK_MILLIS;
        if (!guard.mayBeginTrial(now) || (!goesOn && !keysAreBlocked())) {
            return null;
        }
        // A row that still has retries is left to them, unless a suspension has stopped those.
        boolean retriesStopped = goesOn || guard.isSuspended();
        return inbox.runnable
                .all()
                .filter(entry -> entry.next != null
                        && (entry.attempts.standing() == Standing.HELD
                                || (retriesStopped && entry.attempts.standing() == Standing.DOUBTED)))
                .min(RunnableRows.LEAST_RECENTLY_TRIED)
                .orElse(null);
    }

    /** Whether every key has a failed head, and most have messages behind it. */
    private boolean keysAreBlocked() {
        return inbox.runnable.all().allMatch(entry -> entry.attempts.failed())
                && inbox.runnable
                                .all()
                                .mapToInt(entry -> entry.next != null ? 1 : -1)
                                .sum()
                        >= 0;
    }
}
