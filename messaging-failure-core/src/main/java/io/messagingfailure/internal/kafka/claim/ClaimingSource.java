package io.messagingfailure.internal.kafka.claim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Backoff;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The lane's side of a {@link Buffer}. */
public final class ClaimingSource implements Source {

    /** @param since when the first of the failures was */
    private record Setback(int failures, long since, long until, String why) {

        static final Setback NONE = new Setback(0, 0, 0, "");
    }

    private static final Log log = LogFactory.getLog(ClaimingSource.class);
    private static final Backoff RETRY = new Backoff(ofMillis(100), 2, ofSeconds(10));
    private static final long RIVAL_CHECK_MILLIS = 500;
    private static final int FAILURES_TOGETHER = 3;
    private static final long PATIENCE_MILLIS = 20_000;

    private final Buffer buffer;
    private final GroupMember member;
    private final Positions positions;
    private final Claimer claimer;
    private final VanishedPartitions vanished;
    private final InstantSource clock;
    private final Map<Partition, Assignment> held = new TreeMap<>();
    private final Map<Assignment, Setback> setbacks = new LinkedHashMap<>();

    /**
     * @param instance the same for lanes that live and die together, so that a handover between them is no crash
     * @param uniqueIds gives a random id of at most 36 characters each time
     */
    public ClaimingSource(
            ClaimSettings settings,
            Buffer buffer,
            GroupMember member,
            Positions positions,
            String instance,
            Supplier<String> uniqueIds,
            InstantSource clock) {
        this.buffer = buffer;
        this.member = member;
        this.positions = positions;
        this.claimer = new Claimer(settings, buffer, member, positions, instance, uniqueIds, clock);
        this.vanished = new VanishedPartitions(member, positions, instance, uniqueIds);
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
        List<Assignment> unclaimed = buffer.unclaimed();
        setbacks.keySet().retainAll(unclaimed);
        List<Assignment> wanted = next(unclaimed);
        if (wanted.isEmpty()) {
            return List.of();
        }
        try {
            Map<Assignment, Position> claimed = claimer.claim(wanted).orElse(null);
            if (claimed == null) {
                Setback wait = new Setback(0, 0, clock.millis() + RIVAL_CHECK_MILLIS, "");
                wanted.forEach(assignment -> setbacks.put(assignment, wait));
                return List.of();
            }
            claimed.keySet().forEach(assignment -> held.put(assignment.partition(), assignment));
            setbacks.keySet().removeAll(claimed.keySet());
            wanted.stream()
                    .filter(assignment -> !claimed.containsKey(assignment))
                    .forEach(lost -> retryLater(lost, "an earlier owner is still writing"));
            return List.copyOf(claimed.values());
        } catch (GroupMember.UnavailableException e) {
            wanted.forEach(assignment -> retryLater(assignment, String.valueOf(e.getMessage())));
            return List.of();
        }
    }

    @Override
    public List<Position> claimVanished() {
        try {
            return vanished.claim(held);
        } catch (GroupMember.UnavailableException e) {
            log.debug("It is not known for now which partitions the topics have: " + e.getMessage());
            return List.of();
        }
    }

    /** Those that keep failing go one at a time, so that one with no leader does not keep the others unclaimed. */
    private List<Assignment> next(List<Assignment> unclaimed) {
        List<Assignment> due = unclaimed.stream()
                .filter(assignment -> !held.containsKey(assignment.partition())
                        && setback(assignment).until() <= clock.millis())
                .sorted(Comparator.comparingLong(
                        assignment -> setback(assignment).until()))
                .toList();
        List<Assignment> together = due.stream()
                .filter(assignment -> setback(assignment).failures() < FAILURES_TOGETHER)
                .toList();
        return together.isEmpty() ? due.stream().limit(1).toList() : together;
    }

    private Setback setback(Assignment assignment) {
        return setbacks.getOrDefault(assignment, Setback.NONE);
    }

    private void retryLater(Assignment assignment, String why) {
        int failures = setback(assignment).failures();
        String line = "Group '" + buffer.group() + "' cannot claim " + assignment + " yet: " + why;
        setbacks.put(
                assignment,
                new Setback(
                        failures + 1,
                        failures == 0 ? clock.millis() : setback(assignment).since(),
                        clock.millis() + RETRY.delay(failures).toMillis(),
                        line));
        if (hasLasted(setback(assignment))) {
            log.warn(line);
        } else {
            log.debug(line);
        }
    }

    @Override
    public @Nullable String obstacle() {
        String cannotRead = member.obstacle();
        return cannotRead != null
                ? cannotRead
                : setbacks.values().stream()
                        .filter(this::hasLasted)
                        .map(Setback::why)
                        .findFirst()
                        .orElse(null);
    }

    private boolean hasLasted(Setback setback) {
        return setback.failures() > 0 && clock.millis() - setback.since() >= PATIENCE_MILLIS;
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
    public List<Envelope> peek(int maxRecords, long maxBytes) {
        return buffer.peek(maxRecords, maxBytes);
    }

    @Override
    public void refill() {
        buffer.nudge();
    }

    @Override
    public void settled(Partition partition, long offset) {
        buffer.settled(requireNonNull(held.get(partition)), offset);
    }
}
