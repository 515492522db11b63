package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;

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
 * Finds a message that kills the process. Once a partition's owner has died twice without getting far, its messages
 * run singly from the inbox, and a strike is stored before each call and cleared when the call returns.
 *
 * <p>A kill from outside leaves a strike too, so one is not enough: a strike weighs two if another message has been
 * handled since the start, which rules out an outage that makes every call hang, and one otherwise. Struck messages go
 * last, so that in such an outage the strikes fall on ever new messages.
 */
final class Quarantine {

    /** What the dead letter of such a message records. */
    static final class ProcessCrashException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        ProcessCrashException() {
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

    /** The messages that a partition must finish before its crashes are forgotten. */
    private final Map<Partition, Integer> owed = new HashMap<>();

    private final Set<Partition> quarantined = new HashSet<>();

    /** Calls that returned in this process, whose strike may not have been cleared because the store failed. */
    private final Set<RowId> returned = new HashSet<>();

    private final int batchSize;
    private long claimedAt;
    private boolean witnessed;

    Quarantine(LaneSettings settings) {
        this.batchSize = settings.batchSize();
    }

    /** Returns whether the partition is quarantined. */
    boolean claimed(Position position, long now) {
        if (position.crashes() > 0) {
            // What was in flight is at most a batch from the inbox and one from Kafka away.
            owed.put(position.partition(), 2 * batchSize);
            claimedAt = now;
        }
        return position.crashes() >= CRASHES && quarantined.add(position.partition());
    }

    void forget(Partition partition) {
        owed.remove(partition);
        quarantined.remove(partition);
    }

    /** The count of crashes to store with the position. */
    int crashes(Position position) {
        return owed.containsKey(position.partition()) ? position.crashes() : 0;
    }

    void finished(Message message) {
        if (!owed.isEmpty()
                && owed.computeIfPresent(message.partition, (partition, left) -> left > 1 ? left - 1 : null) == null) {
            quarantined.remove(message.partition);
        }
    }

    /** The lane has caught up. Returns whether that, so long after the claim, makes it forget crashes. */
    boolean caughtUp(long now) {
        if (owed.isEmpty() || now - claimedAt < CALM_MILLIS) {
            return false;
        }
        owed.clear();
        quarantined.clear();
        return true;
    }

    boolean remembersCrashes() {
        return !owed.isEmpty();
    }

    boolean needsCare(List<Message> messages) {
        for (Message message : messages) {
            if (message.attempts.strikes() > 0 || (!quarantined.isEmpty() && quarantined.contains(message.partition))) {
                return true;
            }
        }
        return false;
    }

    boolean isGuilty(Message message) {
        return message.attempts.strikes() >= STRIKES && !returned.contains(message.id());
    }

    void starting(Message message) {
        int earlier = returned.contains(message.id()) ? 0 : message.attempts.strikes();
        message.attempts = message.attempts.withStrikes(earlier + (witnessed ? 2 : 1));
        returned.add(message.id());
    }

    void cleared(Message message) {
        returned.remove(message.id());
    }

    void succeeded() {
        witnessed = true;
    }
}
