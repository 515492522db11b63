package io.messagingfailure.internal.intake;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The partitions that a lane owns, each with its position as last committed. */
public final class Claims {

    private final NavigableMap<Partition, Position> positions = new TreeMap<>();
    private long nextSeq = 1;

    /**
     * Sequence numbers start from the clock, so that those of different lanes compare roughly by arrival and none is
     * used again if a position row is deleted. Order within a partition never depends on the clock.
     */
    public void add(Position position, long now) {
        positions.put(position.partition(), position);
        nextSeq = Math.max(Math.max(nextSeq, position.nextSeq()), now * 1000);
    }

    public void committed(Position position) {
        positions.put(position.partition(), position);
    }

    public @Nullable Position remove(Partition partition) {
        return positions.remove(partition);
    }

    /** Of a partition that is claimed. */
    public Position of(Partition partition) {
        return requireNonNull(positions.get(partition));
    }

    /** In partition order. */
    public Collection<Position> positions() {
        return positions.values();
    }

    public List<Partition> partitions() {
        return List.copyOf(positions.keySet());
    }

    long takeSeq() {
        return nextSeq++;
    }

    public long nextSeq() {
        return nextSeq;
    }
}
