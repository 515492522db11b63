package io.messagingfailure.internal.failure;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import java.io.Serial;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds a message that kills the process. After a partition's owner has died, the next one stores a strike on the
 * messages that it is about to decode or call with, and takes it back when that returns. So a strike that is found
 * marks exactly what was in flight at a crash. Struck messages run in smaller groups with each strike, and then alone.
 */
public final class Quarantine {

    /** What the dead letter of such a message records. */
    public static final class ProcessCrashException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        public ProcessCrashException() {
            super(
                    "The process died or hung, again and again, while this message alone was being handled",
                    null,
                    false,
                    false);
        }
    }

    private static final int ALONE_AT = 3;

    /** A kill from outside leaves a strike too, so one call alone is not enough. */
    private static final int GUILTY_AT = 5;

    private static final long CALM_MILLIS = ofMinutes(1).toMillis();

    /** How many messages a partition must still finish before its crashes are forgotten. */
    private final Map<Partition, Integer> remainingProbation = new HashMap<>();

    /** The strikes that rows had before this lane added one, which a failure of the store may have left standing. */
    private final Map<RowId, Integer> earlierStrikes = new HashMap<>();

    private final int batchSize;
    private long claimedAt;

    public Quarantine(LaneSettings settings) {
        this.batchSize = settings.batchSize();
    }

    /** How many messages with that many strikes may run together: of a batch of 500, first 63, then 8, then one. */
    public static int groupSize(int strikes, int batchSize) {
        return (int) Math.ceil(Math.pow(batchSize, Math.max(0, ALONE_AT - strikes) / (double) ALONE_AT));
    }

    public void claimed(Position position, long now) {
        if (position.crashes() > 0) {
            // What was in flight is at most a batch from the inbox and one from Kafka away.
            remainingProbation.put(position.partition(), 2 * batchSize);
            claimedAt = now;
        }
    }

    public void forget(Partition partition) {
        remainingProbation.remove(partition);
    }

    /** The count of crashes to store with the position. */
    public int crashes(Position position) {
        return remainingProbation.containsKey(position.partition()) ? position.crashes() : 0;
    }

    public void settled(Verdict.On on) {
        if ((remembersCrashes() || !earlierStrikes.isEmpty()) && !(on.verdict() instanceof Verdict.Wait)) {
            earlierStrikes.remove(on.message().row.id());
            remainingProbation.computeIfPresent(on.message().partition, (key, left) -> left > 1 ? left - 1 : null);
        }
    }

    /** The lane has caught up. Returns whether that, so long after the claim, makes it forget crashes. */
    public boolean caughtUp(long now) {
        boolean forgets = remembersCrashes() && now - claimedAt >= CALM_MILLIS;
        if (forgets) {
            remainingProbation.clear();
        }
        return forgets;
    }

    public boolean remembersCrashes() {
        return !remainingProbation.isEmpty();
    }

    /** Whether the message must carry a strike while it runs. */
    public boolean suspects(Message message) {
        return message.row.attempts().strikes() > 0
                || (remembersCrashes() && remainingProbation.containsKey(message.partition));
    }

    /** Whether the next crash may count against this message alone, so that no other such message may run meanwhile. */
    public boolean runsAlone(Message message) {
        return strikes(message) >= ALONE_AT;
    }

    public boolean isGuilty(Message message) {
        return strikes(message) >= GUILTY_AT;
    }

    /** What to store while the message runs. */
    public Attempts strike(Message message) {
        earlierStrikes.put(message.row.id(), strikes(message));
        return message.row.attempts().withStrikes(strikes(message) + 1);
    }

    /** What to store when it has returned. */
    public Attempts withoutStrike(Message message) {
        return message.row.attempts().withStrikes(strikes(message));
    }

    private int strikes(Message message) {
        return earlierStrikes.getOrDefault(
                message.row.id(), message.row.attempts().strikes());
    }
}
