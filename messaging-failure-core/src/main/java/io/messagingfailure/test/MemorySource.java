package io.messagingfailure.test;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Stands in for Kafka: one partition for each topic that was sent to, claimed through the real position rows. */
final class MemorySource implements Source {

    private final Positions positions;
    private final Set<Partition> partitions = new TreeSet<>();
    private final Set<Partition> claimed = new HashSet<>();
    private final List<Envelope> log = new ArrayList<>();
    private final Deque<Envelope> buffer = new ArrayDeque<>();

    MemorySource(Positions positions) {
        this.positions = positions;
    }

    void append(Envelope record) {
        log.add(record);
        partitions.add(Partition.of(record));
        if (claimed.contains(Partition.of(record))) {
            buffer.add(record);
        }
    }

    @Override
    public List<Partition> revoked() {
        return List.of();
    }

    @Override
    public List<Position> claim() {
        List<Position> claims = partitions.stream()
                .filter(partition -> !claimed.contains(partition))
                .map(this::own)
                .toList();
        for (Position claim : claims) {
            claimed.add(claim.partition());
            log.stream()
                    .filter(record ->
                            Partition.of(record).equals(claim.partition()) && record.offset() >= claim.offset())
                    .forEach(buffer::add);
        }
        return claims;
    }

    private Position own(Partition partition) {
        String owner = UUID.randomUUID().toString();
        Position row = positions
                .createIfAbsent(new Positions.Row(Position.initial(partition, 0), owner, LogHistory.UNKNOWN))
                .position();
        Position owned = new Position(partition, owner, row.version() + 1, row.offset(), row.nextSeq(), row.guard(), 0);
        if (!positions.claim(owned, LogHistory.UNKNOWN)) {
            throw new StoreException("Something else, such as a test that runs in parallel, uses " + partition, null);
        }
        return owned;
    }

    @Override
    public void release(Position position) {
        abandon(position.partition());
    }

    @Override
    public void abandon(Partition partition) {
        claimed.remove(partition);
        buffer.removeIf(record -> Partition.of(record).equals(partition));
    }

    @Override
    public int buffered() {
        return buffer.size();
    }

    @Override
    public List<Envelope> take(int maxRecords, long maxBytes) {
        List<Envelope> taken = new ArrayList<>();
        long bytes = 0;
        while (!buffer.isEmpty() && taken.size() < maxRecords) {
            bytes += buffer.getFirst().size();
            if (bytes > maxBytes && !taken.isEmpty()) {
                break;
            }
            taken.add(buffer.removeFirst());
        }
        return taken;
    }

    /** There is no offset in Kafka that could follow the position. */
    @Override
    public void settled(Partition partition, long offset) {}
}
