package io.messagingfailure.internal.intake;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.rules.Backoff;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses what a suspended lane tries, and when. Only a key's oldest row may run. */
public final class Probing {

    private static final Backoff DELAYS = new Backoff(ofSeconds(1), 2, ofSeconds(30));
    private static final double JITTER = 0.2;

    private static final Comparator<Entry> LEAST_RECENTLY_TRIED = Comparator.<Entry>comparingInt(
                    entry -> entry.attempts.strikes())
            .thenComparingLong(entry -> entry.probedAt)
            .thenComparing(entry -> entry.attempts.failed())
            .thenComparingLong(entry -> entry.seq);

    /** Poison in a long run looks like an outage until a message from beyond it is tried. */
    private enum Step {
        TRY_OLDEST,
        PARK,
        TRY_NEWEST
    }

    private final LaneContext context;
    private final InboxIndex inbox;
    private final Intake intake;
    private final Deque<Step> round = new ArrayDeque<>();
    private int rounds;
    private long nextRoundAt = Long.MAX_VALUE;
    private int releasesLeft;
    private @Nullable Entry lastReleased;

    public Probing(Intake intake) {
        this.context = intake.context();
        this.inbox = intake.inbox();
        this.intake = intake;
    }

    public void reset() {
        rounds = 0;
        nextRoundAt = Long.MAX_VALUE;
        round.clear();
        releasesLeft = 0;
    }

    public void releaseNow() {
        releasesLeft = context.settings().guardThreshold();
        lastReleased = null;
    }

    public long nextAt() {
        return nextRoundAt;
    }

    public @Nullable Batch next(long now) {
        Batch batch = releasesLeft > 0 ? release() : null;
        if (rounds == 0 || (round.isEmpty() && now >= nextRoundAt)) {
            round.addAll(rounds == 0 ? List.of() : List.of(Step.values()));
            nextRoundAt = now
                    + (long) (DELAYS.delay(rounds++).toMillis()
                            * (1 - JITTER * context.random().nextDouble()));
        }
        while (batch == null && !round.isEmpty()) {
            batch = switch (round.remove()) {
                case TRY_OLDEST -> probe(inbox.runnable.all().min(LEAST_RECENTLY_TRIED), now);
                case PARK -> intake.fromKafka(roomForProbes(), Batch.Purpose.PARK);
                case TRY_NEWEST ->
                    probe(
                            inbox.runnable
                                    .all()
                                    .filter(entry -> !entry.attempts.failed() && entry.probedAt == 0)
                                    .max(RunnableRows.BY_SEQ),
                            now);
            };
        }
        return batch;
    }

    /** Probes may overfill the inbox, but its index must stay bounded through an outage of any length. */
    private int roomForProbes() {
        LaneSettings settings = context.settings();
        return inbox.pending() < settings.maxPending() + 100L * settings.batchSize() ? settings.batchSize() : 1;
    }

    private @Nullable Batch probe(Optional<Entry> choice, long now) {
        choice.ifPresent(entry -> entry.probedAt = now);
        return choice.map(entry -> intake.load(List.of(entry), Batch.Purpose.PROBE))
                .orElse(null);
    }

    /** Works towards the newest row, which is the likeliest to be healthy, from the head of its key. */
    private @Nullable Batch release() {
        Entry head = inbox.runnable
                .all()
                .max(Comparator.comparingLong(inbox::newestBehind))
                .orElse(null);
        if (head != null && head.key == null) {
            head = inbox.runnable
                    .all()
                    .filter(entry -> entry.key == null)
                    .min(RunnableRows.BY_SEQ)
                    .orElseThrow();
        }
        // A row that is still there failed transiently, which a release never overrides.
        releasesLeft = head == null || head.equals(lastReleased) ? -1 : releasesLeft - 1;
        lastReleased = head;
        return head == null || releasesLeft < 0 ? null : intake.load(List.of(head), Batch.Purpose.RELEASE);
    }
}
