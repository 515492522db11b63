package io.messagingfailure.internal.kafka.claim;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The partitions that a topic had in an earlier log. Kafka assigns them to nobody, so they go with partition 0. */
record VanishedPartitions(GroupMember member, Positions positions, String instance, Supplier<String> uniqueIds) {

    /** Claims those of the topics whose partition 0 is among {@code held}, and marks their rows. */
    List<Position> claim(Map<Partition, Assignment> held) {
        if (held.keySet().stream().noneMatch(partition -> partition.number() == 0)) {
            return List.of();
        }
        List<Positions.Row> rows = positions.readAll();
        Map<String, Assignment> firsts = new HashMap<>();
        for (Positions.Row row : rows) {
            Position position = row.position();
            Assignment first = position.partition().number() == 0 ? held.get(position.partition()) : null;
            if (first != null && position.isOwnedBy(instance)) {
                firsts.put(position.partition().topic(), first);
            }
        }
        Map<Positions.Row, Assignment> suspects = new LinkedHashMap<>();
        for (Positions.Row row : rows) {
            Assignment first = firsts.get(row.position().partition().topic());
            LogHistory logs = row.logs();
            if (first != null && (logs.vanished() || first.wasClaimedOnAnotherLogThan(logs.current()))) {
                suspects.put(row, first);
            }
        }
        if (suspects.isEmpty()) {
            return List.of();
        }
        // Asked after the rows were read, so that the count includes a partition that somebody has claimed meanwhile.
        Map<Assignment, GroupMember.Facts> facts =
                member.inspect(suspects.values().stream().distinct().toList());
        List<Position> claimed = new ArrayList<>();
        suspects.forEach((row, first) -> {
            GroupMember.Facts kafka = requireNonNull(facts.get(first));
            Position before = row.position();
            if (before.partition().number() >= kafka.partitions() && !first.wasClaimedOnAnotherLogThan(kafka.log())) {
                Position position = before.takenBy(instance + "/" + uniqueIds.get(), before.offset(), 0);
                if (positions.claim(position, row.logs().asVanished())) {
                    claimed.add(position);
                }
            }
        });
        return claimed;
    }
}
