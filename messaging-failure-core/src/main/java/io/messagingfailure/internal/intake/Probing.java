package io.messagingfailure.internal.intake;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.rules.Backoff;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses what a suspended lane tries, and when. Only a key's oldest row may run. */
final class Probing {

    private static final Backoff DELAYS = new Backoff(ofSeconds(1), 2, ofSeconds(30));
    private static final double JITTER = 0.2;
    private static final int TRIES_ON_RESUME = 100;
    private static final long QUICK_MILLIS = 1_000;

    /** At the end of the log, untried rows get a probe each second, until so many have passed with no new record. */
    private static final int QUICK_ROUNDS = 60;

    /** Poison in a long run looks like an outage until a message from beyond it is tried. */
    private enum Step {
        TRY_OLDEST,
        PARK,
        TRY_NEWEST,
        PARK_IF_ROOM,
        TRY_FRESH
    }

    private final LaneContext context;
    private final InboxIndex inbox;
    private final Intake intake;
    private final Deque<Step> round = new ArrayDeque<>();
    private final Deque<Entry> askedFor = new ArrayDeque<>();
    private int rounds;
    private long nextRoundAt = Long.MAX_VALUE;
    private boolean atEndOfLog;
    private long nextQuickRoundAt;
    private int quickRoundsLeft;
    private long seenSeq;

    Probing(Intake intake) {
        this.context = intake.context();
        this.inbox = intake.inbox();
        this.intake = intake;
    }

    void reset() {
        rounds = 0;
        nextRoundAt = Long.MAX_VALUE;
        atEndOfLog = false;
        round.clear();
        askedFor.clear();
    }

    /** Tries the likeliest victims of an outage one after the other, until one succeeds. */
    void tryNow() {
        nextRoundAt = 0;
        askedFor.clear();
        inbox.runnable
                .all()
                .sorted(RunnableRows.LIKELIEST_VICTIM)
                .limit(TRIES_ON_RESUME)
                .forEach(askedFor::add);
    }

    long nextAt(long now) {
        return atEndOfLog && nextQuickRoundAt > now ? Math.min(nextRoundAt, nextQuickRoundAt) : nextRoundAt;
    }

    @Nullable
    Batch next(long now) {
        if (round.isEmpty()) {
            planRound(now);
        }
        Batch batch = null;
        while (batch == null && !round.isEmpty()) {
            batch = switch (round.remove()) {
                case TRY_OLDEST ->
                    intake.probe(inbox.runnable.all().min(RunnableRows.LEAST_RECENTLY_TRIED), Batch.Purpose.PROBE);
                case PARK -> park(roomForProbes());
                case PARK_IF_ROOM -> park(intake.room());
                case TRY_NEWEST ->
                    intake.probe(
                            inbox.runnable
                                    .newestUntried()
                                    .or(() -> inbox.runnable.all().min(RunnableRows.LIKELIEST_VICTIM)),
                            Batch.Purpose.PROBE);
                case TRY_FRESH -> intake.probe(inbox.runnable.newestUntried(), Batch.Purpose.FRESH_PROBE);
            };
        }
        while (batch == null && !askedFor.isEmpty()) {
            batch = intake.probe(Optional.of(askedFor.remove()).filter(inbox::isHead), Batch.Purpose.PROBE);
        }
        return batch;
    }

    private void planRound(long now) {
        if (seenSeq != intake.claims().nextSeq() || context.source().buffered() > 0) {
            seenSeq = intake.claims().nextSeq();
            quickRoundsLeft = QUICK_ROUNDS;
        }
        if (now >= nextRoundAt) {
            round.addAll(List.of(Step.TRY_OLDEST, Step.PARK, Step.TRY_NEWEST));
        } else if (atEndOfLog && quickRoundsLeft > 0 && now >= nextQuickRoundAt) {
            round.addAll(List.of(Step.PARK_IF_ROOM, Step.TRY_FRESH));
            quickRoundsLeft--;
        }
        nextQuickRoundAt = round.isEmpty() ? nextQuickRoundAt : now + QUICK_MILLIS;
        if (now >= nextRoundAt || rounds == 0) {
            nextRoundAt = now
                    + (long) (DELAYS.delay(rounds++).toMillis()
                            * (1 - JITTER * context.random().nextDouble()));
        }
    }

    private @Nullable Batch park(int maxRecords) {
        Batch parked = intake.fromKafka(Math.min(maxRecords, context.settings().serialBatchSize()), Batch.Purpose.PARK);
        atEndOfLog = maxRecords > 0
                && (parked == null
                        || (intake.hasRoom(parked) && context.source().buffered() == 0));
        return parked;
    }

    /** Probes may overfill the inbox, but its index must stay bounded through an outage of any length. */
    private int roomForProbes() {
        LaneSettings settings = context.settings();
        return inbox.pending() < settings.maxPending() + 100L * settings.serialBatchSize() ? settings.batchSize() : 1;
    }
}
