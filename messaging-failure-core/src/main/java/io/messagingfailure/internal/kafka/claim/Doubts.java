package io.messagingfailure.internal.kafka.claim;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.StopException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Asks an operator where to go on. It looks at all of the handler's partitions, whoever has them, so that one command
 * answers for all. The question is kept in Kafka and in the row, so that neither a restart nor a growing log ends it.
 */
record Doubts(ClaimSettings settings, Buffer buffer, GroupMember member, Positions positions, PositionRows rows) {

    private static final int PARTITIONS_EXPLAINED = 8;

    private record Doubt(StartingPoint point, StartingPoint.Doubtful start) {

        Partition partition() {
            return point.assignment().partition();
        }

        String explain() {
            return "For " + partition() + ", " + start.why() + "; this log has the offsets from "
                    + point.kafka().logStart() + " up to " + point.kafka().logEnd()
                    + ", and --to-current goes on at " + start.proposal()
                    + (start.proposal() == point.kafka().logStart()
                            ? ", which handles all of it, copies included. "
                            : ". ");
        }
    }

    /** Returns what to throw. */
    RuntimeException ask() {
        List<Doubt> doubts = survey();
        if (doubts.isEmpty()) {
            return new GroupMember.UnavailableException("an earlier owner is still writing", null);
        }
        Map<Assignment, GroupMember.Offset> proposals = new LinkedHashMap<>();
        for (Doubt doubt : doubts) {
            proposals.put(
                    doubt.point().assignment(),
                    new Stamp(doubt.point().row().token())
                            .on(
                                    settings.group(),
                                    doubt.partition(),
                                    new GroupMember.Place(doubt.start().proposal(), null),
                                    Stamp.Note.UNDECIDED));
        }
        member.commit(proposals);
        doubts.forEach(doubt ->
                positions.doubt(doubt.partition(), doubt.point().kafka().log()));
        return new StopException(question(doubts), false);
    }

    private List<Doubt> survey() {
        Map<Partition, Assignment> all = new TreeMap<>();
        member.subscribed().forEach(partition -> all.put(partition, new Assignment(partition)));
        buffer.assignments().forEach(own -> all.replace(own.partition(), own));
        List<Assignment> assignments = List.copyOf(all.values());
        Map<Assignment, GroupMember.Facts> before = member.inspect(assignments);
        Map<Assignment, Positions.Row> found = new LinkedHashMap<>();
        assignments.forEach(each -> found.put(each, rows.of(each.partition(), requireNonNull(before.get(each)))));
        // Asked after the rows were read, or a position that moves meanwhile would seem to be past the end.
        Map<Assignment, GroupMember.Facts> facts = member.inspect(assignments);
        List<Doubt> doubts = new ArrayList<>();
        found.forEach((assignment, row) -> {
            StartingPoint point = new StartingPoint(settings, assignment, row, requireNonNull(facts.get(assignment)));
            if (point.decide() instanceof StartingPoint.Doubtful start) {
                doubts.add(new Doubt(point, start));
            }
        });
        return doubts;
    }

    private String question(List<Doubt> doubts) {
        List<String> topics = doubts.stream()
                .map(Doubt::partition)
                .collect(groupingBy(
                        Partition::topic,
                        TreeMap::new,
                        mapping(partition -> String.valueOf(partition.number()), joining(","))))
                .entrySet()
                .stream()
                .map(topic -> topic.getKey() + ":" + topic.getValue())
                .toList();
        int more = doubts.size() - PARTITIONS_EXPLAINED;
        return "Group '" + settings.group() + "' cannot tell which records it has handled. "
                + doubts.stream()
                        .limit(PARTITIONS_EXPLAINED)
                        .map(Doubt::explain)
                        .collect(joining())
                + (more > 0 ? more + " more partitions are in doubt. " : "")
                + "If these are the wrong brokers, correct the address. Otherwise stop the group's consumers, run "
                + settings.resetCommand(topics, "--to-current")
                + " and restart or resume the handler. In place of --to-current, --to-earliest handles all of the log,"
                + " --to-latest none of it, and --to-offset or --to-datetime the records from there on";
    }
}
