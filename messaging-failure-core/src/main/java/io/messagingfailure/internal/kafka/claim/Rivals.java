package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.StopException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Keeps a row from being taken from an owner on another cluster, whom this group's protocol cannot evict. Such an
 * owner has either crashed before a move, or belongs to a second application. Only the latter writes its row again.
 */
final class Rivals {

    private static final Log log = LogFactory.getLog(Rivals.class);
    private static final long SILENCE_MILLIS = 6_000;

    private record Sighting(long version, long at) {}

    private final Positions positions;
    private final String instance;
    private final InstantSource clock;
    private final Map<Assignment, Sighting> sightings = new HashMap<>();

    Rivals(Positions positions, String instance, InstantSource clock) {
        this.positions = positions;
        this.instance = instance;
        this.clock = clock;
    }

    /**
     * Whether one of the rows has an owner on another cluster who may still answer.
     *
     * @throws StopException if one has answered
     */
    boolean mayAnswer(List<StartingPoint> points) {
        sightings.keySet().removeIf(Assignment::hasEnded);
        List<StartingPoint> contested = points.stream().filter(this::hasRival).toList();
        points.stream().filter(point -> !hasRival(point)).forEach(point -> sightings.remove(point.assignment()));
        contested.stream()
                .filter(point -> !sightings.containsKey(point.assignment()))
                .findFirst()
                .ifPresent(point -> {
                    log.info("Group '" + point.settings().group() + "' waits to see whether the owner of "
                            + point.assignment() + " on another cluster is still at work");
                    positions.callOwners();
                });
        boolean waits = false;
        for (StartingPoint point : contested) {
            long version = point.row().position().version();
            Sighting first =
                    sightings.computeIfAbsent(point.assignment(), absent -> new Sighting(version, clock.millis()));
            if (first.version() != version) {
                throw refusal(point);
            }
            waits |= clock.millis() < first.at() + SILENCE_MILLIS;
        }
        return waits;
    }

    private boolean hasRival(StartingPoint point) {
        Position position = point.row().position();
        return point.change() == StartingPoint.Change.MOVED
                && !point.row().logs().vanished()
                && position.owner() != null
                && !position.isOwnedBy(instance);
    }

    private static StopException refusal(StartingPoint point) {
        return new StopException(
                "Group '" + point.settings().group() + "' is at work on another cluster ("
                        + point.row().logs().current().cluster() + ") with " + point.assignment()
                        + " and the same tables. If that is another application, give this one a groupId or a"
                        + " messaging.jdbc.table-prefix of its own. If the application is moving, stop its instances on"
                        + " the old cluster, and then restart or resume the handler",
                false);
    }
}
