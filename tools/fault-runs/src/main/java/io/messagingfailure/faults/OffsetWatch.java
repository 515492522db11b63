package io.messagingfailure.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Looks at the group's offsets while faults strike. An offset must not pass the position in the database, nor move back.
 * A promotion can lose positions, so the offsets of the records that Kafka had by its end are not judged afterwards.
 */
final class OffsetWatch {

    private final Map<Integer, Long> last = new HashMap<>();
    private final Map<Integer, Long> excusedUpTo = new HashMap<>();
    private final List<String> ahead = new ArrayList<>();
    private final List<String> movedBack = new ArrayList<>();
    private int promotions;
    private int promotionsExcused;
    private boolean promoting;
    private int looks;

    synchronized void promotionBegins() {
        promoting = true;
    }

    synchronized void promotionEnded() {
        promoting = false;
        promotions++;
    }

    /** Reads Kafka first, so the positions are at least as recent as the offsets. */
    void look(Supplier<List<Topic.Offsets>> kafka, Supplier<Map<Integer, Long>> database) {
        int before;
        synchronized (this) {
            before = promotions;
        }
        List<Topic.Offsets> offsets = kafka.get();
        Map<Integer, Long> positions = database.get();
        synchronized (this) {
            if (!promoting && promotions == before) {
                offsets.forEach(each -> judge(each, positions.getOrDefault(each.partition(), 0L)));
                promotionsExcused = promotions;
                looks++;
            }
        }
    }

    private void judge(Topic.Offsets offsets, long position) {
        int partition = offsets.partition();
        if (promotionsExcused != promotions) {
            excusedUpTo.put(partition, offsets.end());
        }
        long excused = excusedUpTo.getOrDefault(partition, 0L);
        long committed = offsets.committed();
        long earlier = last.getOrDefault(partition, 0L);
        if (committed > Math.max(position, excused)) {
            ahead.add("partition %d at %d with the position at %d".formatted(partition, committed, position));
        }
        if (earlier > Math.max(committed, excused)) {
            movedBack.add("partition %d from %d to %d".formatted(partition, earlier, committed));
        }
        last.put(partition, committed);
    }

    synchronized int looks() {
        return looks;
    }

    synchronized void reportTo(Audit audit) {
        ahead.forEach(subject -> audit.add(Audit.Violation.OFFSET_AHEAD, subject));
        movedBack.forEach(subject -> audit.add(Audit.Violation.OFFSET_MOVED_BACK, subject));
    }
}
