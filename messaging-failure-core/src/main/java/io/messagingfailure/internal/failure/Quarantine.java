package io.messagingfailure.internal.failure;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import java.io.Serial;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds a message that kills the process. Once a partition's owner has died twice without getting far, its messages run
 * singly from the inbox, and a strike is stored before each call and taken back when the call returns.
 *
 * <p>A kill from outside leaves a strike too, so one is not enough: a strike weighs two if another message has been
 * handled since the start, which rules out an outage that makes every call hang, and one otherwise.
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

    private static final int CRASHES = 2;
    private static final int STRIKES = 4;
    private static final long CALM_MILLIS = ofMinutes(1).toMillis();

    /** How many messages a partition must still finish before its crashes are forgotten. */
    private final Map<Partition, Integer> remainingProbation = new HashMap<>();

    private final Set<Partition> quarantined = new HashSet<>();

    /** Messages whose call returned in this process, but whose strike may still be stored because the store failed. */
    private final Set<RowId> returned = new HashSet<>();

    private final int batchSize;
    private long claimedAt;
    private boolean witnessed;

    public Quarantine(LaneSettings settings) {
        this.batchSize = settings.batchSize();
    }

    /** Returns whether the partition is quarantined. */
    public boolean claimed(Position position, long now) {
        if (position.crashes() > 0) {
            // What was in flight is at most a batch from the inbox and one from Kafka away.
            remainingProbation.put(position.partition(), 2 * batchSize);
            claimedAt = now;
        }
        return position.crashes() >= CRASHES && quarantined.add(position.partition());
    }

    public void forget(Partition partition) {
        remainingProbation.remove(partition);
        quarantined.remove(partition);
    }

    /** The count of crashes to store with the position. */
    public int crashes(Position position) {
        return remainingProbation.containsKey(position.partition()) ? position.crashes() : 0;
    }

    public void settled(Verdict.On on) {
        witnessed |= Verdict.HANDLED.equals(on.verdict());
        Partition partition = on.message().partition;
        if (remembersCrashes()
                && !(on.verdict() instanceof Verdict.Wait)
                && remainingProbation.computeIfPresent(partition, (key, left) -> left > 1 ? left - 1 : null) == null) {
            quarantined.remove(partition);
        }
    }

    /** The lane has caught up. Returns whether that, so long after the claim, makes it forget crashes. */
    public boolean caughtUp(long now) {
        if (!remembersCrashes() || now - claimedAt < CALM_MILLIS) {
            return false;
        }
        remainingProbation.clear();
        quarantined.clear();
        return true;
    }

    public boolean remembersCrashes() {
        return !remainingProbation.isEmpty();
    }

    public boolean suspects(Message message) {
        return message.row.attempts().strikes() > 0
                || (!quarantined.isEmpty() && quarantined.contains(message.partition));
    }

    public int strikes(Message message) {
        return returned.contains(message.row.id()) ? 0 : message.row.attempts().strikes();
    }

    public boolean isGuilty(Message message) {
        return strikes(message) >= STRIKES;
    }

    public int weight() {
        return witnessed ? 2 : 1;
    }

    public void mayStayStruck(List<Message> messages) {
        messages.forEach(message -> returned.add(message.row.id()));
    }

    public void cleared(List<Message> messages) {
        messages.forEach(message -> returned.remove(message.row.id()));
    }
}
