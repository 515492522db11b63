package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The rows that parallel calls have deleted since their partition's position was last written. Those calls raised no
 * version, so the fence looks for these rows to notice a database that has lost the commits.
 */
public final class Unsealed {

    private static final long SEAL_MILLIS = 1_000;

    /** @param calls one row of each call, which stands for all of that transaction */
    private record Deletions(long since, List<RowId> calls, Map<Long, RowId> lastOfKey) {}

    private final Map<Partition, Deletions> byPartition = new HashMap<>();

    void add(List<Verdict.On> settled, long now) {
        RowId row = settled.get(0).message().row.id();
        Deletions deletions = byPartition.computeIfAbsent(
                row.partition(), absent -> new Deletions(now, new ArrayList<>(), new HashMap<>()));
        deletions.calls().add(row);
        for (Verdict.On on : settled) {
            for (Message member : on.message().members()) {
                if (member.row.envelope().key() != null) {
                    deletions.lastOfKey().put(member.keyHash(), row);
                }
            }
        }
    }

    /** What must be gone for these positions to be written. */
    List<RowId> in(List<Position> positions) {
        return byPartition.isEmpty()
                ? List.of()
                : positions.stream()
                        .map(position -> byPartition.get(position.partition()))
                        .filter(Objects::nonNull)
                        .flatMap(deletions -> deletions.calls().stream())
                        .toList();
    }

    /** What must be gone for these messages, of one partition, to take effect in the order of their keys. */
    List<RowId> before(List<Message> messages) {
        Deletions deletions = byPartition.get(messages.get(0).partition);
        return deletions == null
                ? List.of()
                : messages.stream()
                        .map(message -> deletions.lastOfKey().get(message.keyHash()))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
    }

    /** The partition's position has been written, or it has left the lane. */
    public void forget(Partition partition) {
        byPartition.remove(partition);
    }

    /** When the positions should be written, if nothing else does that first. */
    public long dueAt() {
        long dueAt = Long.MAX_VALUE;
        for (Deletions deletions : byPartition.values()) {
            dueAt = Math.min(dueAt, deletions.since() + SEAL_MILLIS);
        }
        return dueAt;
    }
}
