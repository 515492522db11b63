package io.messagingfailure.kafka.claim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.port.Partition;
import io.messagingfailure.engine.port.Position;
import io.messagingfailure.engine.port.Positions;
import io.messagingfailure.engine.port.Source;
import io.messagingfailure.engine.port.StoreException;
import io.messagingfailure.rules.Backoff;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The lane's side of a {@link Buffer}. */
public final class ClaimingSource implements Source {

    private static final Log log = LogFactory.getLog(ClaimingSource.class);
    private static final Backoff RETRY = new Backoff(ofMillis(100), 2, ofSeconds(5));
    private static final int FAILURES_BEFORE_WARNING = 5;

    private final Buffer buffer;
    private final Positions positions;
    private final Claimer claimer;
    private final InstantSource clock;
    private final Map<Partition, Assignment> held = new TreeMap<>();
    private int failures;
    private long notBefore;

    /**
     * @param trustKafka whether to start from Kafka's offset when its stamp is from another database
     * @param instance the same for lanes that live and die together, so that a handover between them is no crash
     * @param uniqueIds gives a random id of at most 36 characters each time
     */
    public ClaimingSource(
            Buffer buffer,
            GroupMember member,
            Positions positions,
            boolean trustKafka,
            String instance,
            Supplier<String> uniqueIds,
            InstantSource clock) {
        this.buffer = buffer;
        this.positions = positions;
        this.claimer = new Claimer(buffer, member, positions, trustKafka, instance, uniqueIds);
        this.clock = clock;
    }

    @Override
    public List<Partition> revoked() {
        return held.values().stream()
                .filter(buffer::mustLetGo)
                .map(Assignment::partition)
                .toList();
    }

    @Override
    public List<Position> claim() {
        List<Assignment> wanted = buffer.unclaimed().stream()
                .filter(assignment -> !held.containsKey(assignment.partition()))
                .toList();
        if (wanted.isEmpty() || clock.millis() < notBefore) {
            return List.of();
        }
        try {
            Map<Assignment, Position> claimed = claimer.claim(wanted);
            claimed.keySet().forEach(assignment -> held.put(assignment.partition(), assignment));
            if (claimed.size() == wanted.size()) {
                failures = 0;
            } else {
                retryLater(
                        wanted.stream()
                                .filter(assignment -> !claimed.containsKey(assignment))
                                .toList(),
                        "an earlier owner is still writing");
            }
            return List.copyOf(claimed.values());
        } catch (GroupMember.UnavailableException e) {
            retryLater(wanted, String.valueOf(e.getMessage()));
            return List.of();
        }
    }

    private void retryLater(List<Assignment> assignments, String why) {
        notBefore = clock.millis() + RETRY.delay(failures++).toMillis();
        String line = "Group '" + buffer.group() + "' cannot claim " + assignments + " yet: " + why;
        if (failures > FAILURES_BEFORE_WARNING) {
            log.warn(line);
        } else {
            log.debug(line);
        }
    }

    @Override
    public void release(Position position) {
        try {
            positions.release(position);
        } catch (StoreException e) {
            log.debug("The next owner of " + position.partition() + " will take this for a crash. " + e.getMessage());
        }
        letGo(position.partition(), true);
    }

    @Override
    public void abandon(Partition partition) {
        letGo(partition, false);
    }

    private void letGo(Partition partition, boolean inGoodOrder) {
        Assignment assignment = held.remove(partition);
        if (assignment != null) {
            buffer.unclaim(assignment, inGoodOrder);
        }
    }

    @Override
    public int buffered() {
        return buffer.size();
    }

    @Override
    public List<Envelope> take(int maxRecords, long maxBytes) {
        return buffer.take(maxRecords, maxBytes);
    }

    @Override
    public void settled(Partition partition, long offset) {
        buffer.settled(requireNonNull(held.get(partition)), offset);
    }
}
