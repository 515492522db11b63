package io.messagingfailure.internal.lane;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.rules.Backoff;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses what a suspended lane tries, and when. Only a key's oldest row may run. */
final class Probing {

    private static final Backoff DELAYS = new Backoff(ofSeconds(1), 2, ofSeconds(30));
    private static final double JITTER = 0.2;

    private static final Comparator<Inbox.Entry> LEAST_RECENTLY_TRIED = Comparator.<Inbox.Entry>comparingInt(
                    entry -> entry.attempts.strikes())
            .thenComparingLong(entry -> entry.probedAt)
            .thenComparing(entry -> entry.attempts.failed())
            .thenComparingLong(entry -> entry.seq);

    private final LaneContext context;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Intake intake;
    private final Settler settler;

    private int rounds;
    private long nextRoundAt = Long.MAX_VALUE;
    private boolean midRound;
    private int releasesLeft;
    private Inbox.@Nullable Entry lastReleased;

    Probing(LaneContext context, Inbox inbox, OutageGuard guard, Intake intake, Settler settler) {
        this.context = context;
        this.inbox = inbox;
        this.guard = guard;
        this.intake = intake;
        this.settler = settler;
    }

    void reset() {
        rounds = 0;
        nextRoundAt = Long.MAX_VALUE;
        midRound = false;
        releasesLeft = 0;
    }

    void releaseNow() {
        releasesLeft = context.settings().guardThreshold();
        lastReleased = null;
        guard.restartReleaseClock();
    }

    long nextAt() {
        return nextRoundAt;
    }

    @Nullable
    Batch next(long now) {
        if (nextRoundAt == Long.MAX_VALUE) {
            scheduleRound(now);
        }
        if (guard.state().suspendedMillis() >= context.settings().releaseAfter().toMillis()) {
            releaseNow();
        }
        Batch release = releasesLeft > 0 ? release() : null;
        if (release != null) {
            return release;
        }
        if (!midRound && now >= nextRoundAt) {
            midRound = true;
            scheduleRound(now);
            Optional<Inbox.Entry> oldest = inbox.heads.all().min(LEAST_RECENTLY_TRIED);
            if (oldest.isPresent()) {
                return probe(oldest.get(), now);
            }
        }
        return midRound ? probeNewest(now) : null;
    }

    /** Poison in a long run looks like an outage until a message from beyond it is tried. */
    private @Nullable Batch probeNewest(long now) {
        midRound = false;
        intake.park(roomForProbes());
        if (inbox.heads.all().findAny().isEmpty()) {
            guard.clearStreak();
            settler.storePositions();
            return null;
        }
        return inbox.heads
                .all()
                .filter(entry -> !entry.attempts.failed() && entry.probedAt == 0)
                .max(Comparator.comparingLong(entry -> entry.seq))
                .map(entry -> probe(entry, now))
                .orElse(null);
    }

    /** Probes may overfill the inbox, but its index must stay bounded through an outage of any length. */
    private int roomForProbes() {
        LaneSettings settings = context.settings();
        long ceiling = settings.maxPending() + 100L * settings.batchSize();
        return inbox.pending() < ceiling ? settings.batchSize() : 1;
    }

    private Batch probe(Inbox.Entry entry, long now) {
        entry.probedAt = now;
        return intake.load(List.of(entry), Batch.Purpose.PROBE);
    }

    /** Works towards the newest row, which is the likeliest to be healthy, from the head of its key. */
    private @Nullable Batch release() {
        Inbox.Entry head = inbox.heads
                .all()
                .max(Comparator.comparingLong(inbox::newestBehind))
                .orElse(null);
        if (head != null && head.key == null) {
            head = inbox.heads
                    .all()
                    .filter(entry -> entry.key == null)
                    .min(Comparator.comparingLong(entry -> entry.seq))
                    .orElseThrow();
        }
        // A row that is still there failed transiently, which a release never overrides.
        if (head == null || head.equals(lastReleased)) {
            releasesLeft = 0;
            return null;
        }
        releasesLeft--;
        lastReleased = head;
        return intake.load(List.of(head), Batch.Purpose.RELEASE);
    }

    private void scheduleRound(long now) {
        long delay = DELAYS.delay(rounds++).toMillis();
        nextRoundAt = now + (long) (delay * (1 - JITTER * context.random().nextDouble()));
    }
}
