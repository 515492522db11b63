package io.messagingfailure.kafka.claim;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.port.Partition;
import io.messagingfailure.engine.port.Position;
import io.messagingfailure.engine.port.Positions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Claims partitions. Kafka's group protocol is the only coordinator, so the order of the steps matters: the row is read
 * before membership is proved, and replaced only if it has not changed since. A member that was evicted therefore
 * fails at the proof, or else loses the row to its successor.
 */
final class Claimer {

    /** A partition on its way to being claimed. */
    private record Plan(Assignment assignment, Positions.Row row, GroupMember.Facts kafka, long start) {

        Stamp stamp() {
            return new Stamp(row.token());
        }
    }

    private final Buffer buffer;
    private final GroupMember member;
    private final Positions positions;
    private final StartingPoint startingPoint;
    private final String instance;
    private final Supplier<String> uniqueIds;

    Claimer(
            Buffer buffer,
            GroupMember member,
            Positions positions,
            boolean trustKafka,
            String instance,
            Supplier<String> uniqueIds) {
        this.buffer = buffer;
        this.member = member;
        this.positions = positions;
        this.startingPoint = new StartingPoint(buffer.group(), trustKafka);
        this.instance = instance;
        this.uniqueIds = uniqueIds;
    }

    /** Returns those that it got. */
    Map<Assignment, Position> claim(List<Assignment> assignments) {
        Map<Assignment, GroupMember.Facts> facts = member.inspect(assignments);
        List<Plan> plans = assignments.stream()
                .map(assignment -> plan(assignment, requireNonNull(facts.get(assignment))))
                .toList();

        Map<Assignment, GroupMember.Offset> proof = new LinkedHashMap<>();
        for (Plan plan : plans) {
            GroupMember.Offset committed = plan.kafka().committed();
            proof.put(plan.assignment(), committed != null ? committed : stamped(plan));
        }
        member.commit(proof);

        Map<Assignment, Position> claimed = new LinkedHashMap<>();
        List<Plan> won = new ArrayList<>();
        for (Plan plan : plans) {
            Position position = next(plan);
            String topicId = plan.kafka().topicId();
            if (positions.claim(position, topicId != null ? topicId : plan.row().topicId())) {
                claimed.put(plan.assignment(), position);
                won.add(plan);
            }
        }
        if (!won.isEmpty()) {
            try {
                member.commit(byAssignment(won, this::stamped));
                member.seek(
                        byAssignment(won, Plan::start),
                        () -> won.forEach(plan -> buffer.claimed(
                                plan.assignment(),
                                plan.start(),
                                plan.stamp(),
                                plan.kafka().topicId())));
            } catch (GroupMember.UnavailableException e) {
                claimed.values().forEach(positions::release);
                throw e;
            }
        }
        return claimed;
    }

    private Plan plan(Assignment assignment, GroupMember.Facts kafka) {
        Partition partition = assignment.partition();
        Positions.Row row = positions.read(partition);
        if (row == null) {
            Position initial = Position.initial(partition, startingPoint.withoutRow(partition, kafka));
            row = positions.createIfAbsent(new Positions.Row(initial, uniqueIds.get(), kafka.topicId()));
        }
        return new Plan(assignment, row, kafka, startingPoint.of(assignment, row, kafka));
    }

    private Position next(Plan plan) {
        Position before = plan.row().position();
        boolean crashed = before.owner() != null
                && !before.owner().startsWith(instance + "/")
                && !Stamp.isHandover(plan.kafka().committed());
        return new Position(
                before.partition(),
                instance + "/" + uniqueIds.get(),
                before.version() + 1,
                plan.start(),
                before.nextSeq(),
                before.guard(),
                before.crashes() + (crashed ? 1 : 0));
    }

    private GroupMember.Offset stamped(Plan plan) {
        return plan.stamp().on(buffer.group(), plan.assignment().partition(), plan.start(), false);
    }

    private static <V> Map<Assignment, V> byAssignment(List<Plan> plans, Function<Plan, V> value) {
        Map<Assignment, V> map = new LinkedHashMap<>();
        plans.forEach(plan -> map.put(plan.assignment(), value.apply(plan)));
        return map;
    }
}
