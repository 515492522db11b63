package io.messagingfailure.internal.kafka.claim;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.StopException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Gives a partition its row. {@code auto.offset.reset} applies only to what a group finds at its first start. A
 * partition that appears later is read from its start, or the records that it got before its claim would be lost.
 */
record PositionRows(ClaimSettings settings, GroupMember member, Positions positions, Supplier<String> uniqueIds) {

    Positions.Row of(Partition partition, GroupMember.Facts kafka) {
        Positions.Row row = positions.read(partition);
        return row != null ? row : positions.createIfAbsent(first(partition, kafka));
    }

    private Positions.Row first(Partition partition, GroupMember.Facts kafka) {
        GroupMember.Offset committed = kafka.committed();
        if (committed != null && Stamp.of(settings.group(), partition, committed) != null) {
            return row(partition, StartingPoint.foreign(settings, partition, committed), kafka);
        }
        List<Positions.Row> related = positions.readAll().stream()
                .filter(row -> settings.belongTogether(partition.topic(), topic(row)))
                .toList();
        // A mirror can have more partitions than its source, and they hold copies too.
        Optional<LogHistory> elsewhere = related.stream()
                .filter(row -> topic(row).equals(partition.topic()))
                .map(Positions.Row::logs)
                .filter(logs -> !logs.vanished()
                        && StartingPoint.Change.between(logs, kafka.log()) == StartingPoint.Change.MOVED)
                .findFirst();
        if (elsewhere.isPresent()) {
            return new Positions.Row(
                    Position.initial(partition, 0),
                    uniqueIds.get(),
                    LogHistory.of(elsewhere.get().current()));
        }
        if (committed == null && related.isEmpty() && settings.reset() != ClaimSettings.Reset.EARLIEST) {
            startGroup(partition.topic());
        }
        return row(partition, committed == null ? kafka.logStart() : committed.offset(), kafka);
    }

    /** All rows appear at once, so that no other member takes a partition that was there all along for a new one. */
    private void startGroup(String topic) {
        List<Assignment> all = member.subscribed().stream()
                .filter(partition -> settings.belongTogether(topic, partition.topic()))
                .sorted()
                .map(Assignment::new)
                .toList();
        Map<Assignment, GroupMember.Facts> facts = member.inspect(all);
        if (facts.values().stream().anyMatch(kafka -> kafka.committed() != null)) {
            return;
        }
        if (settings.reset() == ClaimSettings.Reset.NONE) {
            throw new StopException(
                    "Group '" + settings.group() + "' has no offset for " + topic
                            + ", and auto.offset.reset is none. Stop the group's consumers, run "
                            + settings.resetCommand(List.of(topic), "--to-earliest")
                            + " (or --to-latest to skip what is there), and restart or resume the handler",
                    false);
        }
        positions.createTogether(all.stream()
                .map(each -> {
                    GroupMember.Facts kafka = requireNonNull(facts.get(each));
                    return row(each.partition(), kafka.resetOffset(), kafka);
                })
                .toList());
    }

    private Positions.Row row(Partition partition, long offset, GroupMember.Facts kafka) {
        return new Positions.Row(Position.initial(partition, offset), uniqueIds.get(), LogHistory.of(kafka.log()));
    }

    private static String topic(Positions.Row row) {
        return row.position().partition().topic();
    }
}
