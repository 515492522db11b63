package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A lane's strands, and which of them may have a call next. Those that share a lock go in the order of their coming. */
final class Strands {

    private final LaneSettings settings;
    private final Set<Strand> open = new LinkedHashSet<>();
    private final Map<Object, Deque<Strand>> byLock = new HashMap<>();
    private final Deque<Strand> ready = new ArrayDeque<>();

    /** Those that pause before a retry in place. */
    private final Queue<Strand> pausing =
            new PriorityQueue<>(Comparator.comparingLong(strand -> strand.batch.notBefore()));

    private long blockedWeight;
    private int probes;
    private int struck;

    Strands(LaneSettings settings) {
        this.settings = settings;
    }

    void add(Strand strand) {
        open.add(strand);
        tally(strand, 1);
        for (Object lock : strand.locks) {
            Deque<Strand> line = byLock.computeIfAbsent(lock, absent -> new ArrayDeque<>(1));
            strand.blockers += line.isEmpty() ? 0 : 1;
            line.add(strand);
        }
        if (strand.blockers == 0) {
            ready.add(strand);
        } else {
            strand.idsAreStale = true;
            blockedWeight += strand.weight;
        }
    }

    /** The strand whose turn it is. It keeps that until it is {@link #taken}. */
    @Nullable
    Strand next(long now) {
        if (!pausing.isEmpty() && pausing.element().batch.notBefore() <= now) {
            ready.addFirst(pausing.remove());
            return ready.getFirst();
        }
        return tooManyPause() ? null : ready.peekFirst();
    }

    /** If everything fails and is retried in place, no more messages are drawn in than could be in calls. */
    private boolean tooManyPause() {
        return pausing.size() >= settings.parallelism();
    }

    void taken(Strand strand) {
        ready.remove(strand);
    }

    /** A strand that was taken has more to do. */
    void resume(Strand strand, long now) {
        if (strand.batch.notBefore() > now) {
            pausing.add(strand);
        } else {
            ready.addFirst(strand);
        }
    }

    boolean hasWaiting(Predicate<Strand> condition) {
        return Stream.concat(ready.stream(), pausing.stream()).anyMatch(condition);
    }

    /** Takes the strands that wait for a call and meet the condition. */
    List<Strand> takeWaiting(Predicate<Strand> condition) {
        List<Strand> taken = Stream.concat(ready.stream(), pausing.stream())
                .filter(condition)
                .toList();
        ready.removeIf(condition);
        pausing.removeIf(condition);
        return taken;
    }

    /** Ends a strand that was taken, or is blocked. */
    void close(Strand strand) {
        open.remove(strand);
        tally(strand, -1);
        blockedWeight -= strand.blockers > 0 ? strand.weight : 0;
        for (Object lock : strand.locks) {
            Deque<Strand> line = requireNonNull(byLock.get(lock));
            boolean held = strand.equals(line.getFirst());
            line.remove(strand);
            if (line.isEmpty()) {
                byLock.remove(lock);
            } else if (held && --line.getFirst().blockers == 0) {
                blockedWeight -= line.getFirst().weight;
                ready.addFirst(line.getFirst());
            }
        }
    }

    /** Ends the partition's strands, and returns those that it cannot end because they are in a call. */
    List<Strand> closeIdle(Partition partition) {
        List<Strand> all = open.stream()
                .filter(strand -> strand.partition.equals(partition))
                .toList();
        all.stream().filter(strand -> !strand.isInCall).forEach(this::close);
        takeWaiting(strand -> !open.contains(strand));
        all.forEach(strand -> strand.isCalledOff = true);
        return all.stream().filter(strand -> strand.isInCall).toList();
    }

    private void tally(Strand strand, int sign) {
        probes += strand.isProbe ? sign : 0;
        struck += strand.isStruck ? sign : 0;
    }

    /** Keeps calls that still wait, as for a connection, from entering the handler. */
    void callOff(Predicate<Strand> condition) {
        open.stream().filter(condition).forEach(strand -> strand.isCalledOff = true);
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    boolean isOldest(Strand strand) {
        return strand.equals(open.iterator().next());
    }

    boolean isLocked(@Nullable Object lock) {
        return byLock.containsKey(lock);
    }

    boolean hasProbe() {
        return probes > 0;
    }

    /** Whether another batch may come. None does beside one that was in flight at a crash. */
    boolean haveRoom() {
        return ready.isEmpty() && struck == 0 && !tooManyPause() && blockedWeight < settings.batchBytes();
    }

    long nextAt() {
        return pausing.isEmpty() ? Long.MAX_VALUE : pausing.element().batch.notBefore();
    }
}
