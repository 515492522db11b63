package io.messagingfailure.internal.kafka.claim;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Claims partitions. Kafka's group protocol is the only coordinator, so the order of the steps matters: the row is read
 * before membership is proved, and replaced only if it has not changed since. A member that was evicted therefore
 * fails at the proof, or else loses the row to its successor.
 */
final class Claimer {

    private static final Log log = LogFactory.getLog(Claimer.class);

    /** A partition on its way to being claimed. */
    private record Plan(StartingPoint point, long wanted) {

        Assignment assignment() {
            return point.assignment();
        }

        long start() {
            return Math.max(wanted, point.kafka().logStart());
        }

        GroupMember.Place place() {
            return new GroupMember.Place(start(), point.epochBefore(start()));
        }

        Stamp stamp() {
            return new Stamp(point.row().token());
        }

        LogHistory logs() {
            return point.row()
                    .logs()
                    .claimedOn(point.kafka().log(), point.row().position().offset());
        }
    }

    private final ClaimSettings settings;
    private final Buffer buffer;
    private final GroupMember member;
    private final Positions positions;
    private final PositionRows rows;
    private final Doubts doubts;
    private final Rivals rivals;
    private final String instance;
    private final Supplier<String> uniqueIds;

    Claimer(
            ClaimSettings settings,
            Buffer buffer,
            GroupMember member,
            Positions positions,
            String instance,
            Supplier<String> uniqueIds,
            InstantSource clock) {
        this.settings = settings;
        this.buffer = buffer;
        this.member = member;
        this.positions = positions;
        this.rows = new PositionRows(settings, member, positions, uniqueIds);
        this.doubts = new Doubts(settings, buffer, member, positions, rows);
        this.rivals = new Rivals(positions, instance, clock);
        this.instance = instance;
        this.uniqueIds = uniqueIds;
    }

    /** Returns those that it got, or nothing at all while it waits to hear from an owner on another cluster. */
    Optional<Map<Assignment, Position>> claim(List<Assignment> assignments) {
        Map<Assignment, GroupMember.Facts> facts = member.inspect(assignments);
        List<StartingPoint> points = new ArrayList<>();
        for (Assignment assignment : assignments) {
            GroupMember.Facts kafka = requireNonNull(facts.get(assignment));
            points.add(new StartingPoint(settings, assignment, rows.of(assignment.partition(), kafka), kafka));
        }
        if (rivals.mayAnswer(points)) {
            return Optional.empty();
        }
        List<Plan> plans = new ArrayList<>();
        for (StartingPoint point : points) {
            if (!(point.decide() instanceof StartingPoint.Certain start)) {
                throw doubts.ask();
            }
            plans.add(new Plan(point, start.offset()));
        }
        return Optional.of(carryOut(plans));
    }

    private Map<Assignment, Position> carryOut(List<Plan> plans) {
        member.commit(byAssignment(plans, plan -> {
            GroupMember.Offset committed = plan.point().kafka().committed();
            return committed != null ? committed : stamped(plan);
        }));

        Map<Assignment, Position> claimed = new LinkedHashMap<>();
        List<Plan> won = new ArrayList<>();
        for (Plan plan : plans) {
            if (plan.point().skipsRecords(plan.wanted())) {
                positions.overtakeAll(plan.assignment().partition());
            }
            Position position = next(plan);
            if (positions.claim(position, plan.logs())) {
                claimed.put(plan.assignment(), position);
                won.add(plan);
                report(plan);
            }
        }
        if (!won.isEmpty()) {
            try {
                member.commit(byAssignment(won, this::stamped));
                member.seek(
                        byAssignment(won, Plan::place),
                        () -> won.forEach(plan -> buffer.claimed(
                                plan.assignment(),
                                plan.place(),
                                plan.stamp(),
                                plan.point().kafka().log())));
            } catch (GroupMember.UnavailableException e) {
                claimed.values().forEach(positions::release);
                throw e;
            }
        }
        return claimed;
    }

    private void report(Plan plan) {
        StartingPoint.Change change = plan.point().change();
        if (change != StartingPoint.Change.NONE) {
            log.warn("The topic of " + plan.assignment()
                    + (change == StartingPoint.Change.MOVED ? " is on another cluster" : " was created again")
                    + ", so group '" + settings.group() + "' leaves its position in the old log and goes on at "
                    + plan.start());
        }
        if (plan.wanted() < plan.start()) {
            buffer.reportDeleted(plan.assignment().partition(), plan.wanted(), plan.start());
        }
    }

    private Position next(Plan plan) {
        Position before = plan.point().row().position();
        boolean crashed = before.owner() != null
                && !before.isOwnedBy(instance)
                && !Stamp.Note.HANDOVER.isOn(plan.point().kafka().committed());
        return before.takenBy(instance + "/" + uniqueIds.get(), plan.start(), before.crashes() + (crashed ? 1 : 0));
    }

    private GroupMember.Offset stamped(Plan plan) {
        return plan.stamp().on(settings.group(), plan.assignment().partition(), plan.place(), Stamp.Note.NONE);
    }

    private static <V> Map<Assignment, V> byAssignment(List<Plan> plans, Function<Plan, V> value) {
        Map<Assignment, V> map = new LinkedHashMap<>();
        plans.forEach(plan -> map.put(plan.assignment(), value.apply(plan)));
        return map;
    }
}
