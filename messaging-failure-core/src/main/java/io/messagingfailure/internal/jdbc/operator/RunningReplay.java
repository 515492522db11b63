package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Action;
import io.messagingfailure.internal.runtime.HandlerRunner;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is left of one replay, in whichever partitions. */
record RunningReplay(Access access, Tables tables, long actionId) {

    void cancel(String actor) {
        Action action = access.trail(tables).replay(actionId);
        if (requireNonNull(action.progress()).finished()) {
            throw OperationException.conflict("Replay " + actionId + " has finished already.");
        }
        String group = tables.query(
                        "select group_id from {audit} where id = ?",
                        row -> Optional.ofNullable(row.getString(1)),
                        actionId)
                .get(0)
                .orElse(null);
        tables.inTransaction(() -> {
            tables.update("update {audit} set stopped = 'CANCELLED' where id = ?", actionId);
            return new Audit(tables)
                    .record(
                            AuditEntry.Action.CANCEL,
                            group,
                            "replay " + actionId,
                            actor,
                            access.clock().millis());
        });
        dropQueued();
    }

    /**
     * Ends what is queued in partitions that no lane works on. Elsewhere that is left to the lane, since it may be in a
     * call with some of those dead letters, whose outcome must count.
     */
    void dropQueued() {
        List<PositionRow> positions = positions();
        Readers readers = access.readers(tables);
        for (PositionRow position : positions) {
            PartitionRows rows = new PartitionRows(tables, position.id(), position.group());
            for (boolean more = true; more; ) {
                more = rows.locked(() -> !hasLane(readers, position) && tables.dropQueued(position.id(), actionId));
            }
        }
        tellLanes(positions);
    }

    private boolean hasLane(Readers readers, PositionRow position) {
        return readers.orphanReason(
                                position.id(),
                                position.group(),
                                position.partition().topic())
                        == null
                && !tables.queryLongs(
                                "select partition_id from {position} where partition_id = ? and owner is not null",
                                position.id())
                        .isEmpty();
    }

    private void tellLanes(List<PositionRow> positions) {
        positions.stream().map(PositionRow::group).distinct().forEach(group -> {
            tables.inTransaction(() -> {
                new PartitionRows(tables, 0, group).raiseRevision();
                return group;
            });
            access.changed(group);
        });
    }

    List<String> obstacles() {
        Readers readers = access.readers(tables);
        Stream<String> bypassed = tables
                .query(
                        "select bypassed from {audit} where id = ? and bypassed is not null",
                        row -> "A bypassed failure has put it off, and it tries again by itself: " + row.getString(1),
                        actionId)
                .stream();
        return Stream.concat(positions().stream().flatMap(position -> obstacle(readers, position).stream()), bypassed)
                .distinct()
                .toList();
    }

    private Optional<String> obstacle(Readers readers, PositionRow position) {
        String topic = position.partition().topic();
        String orphaned = readers.orphanReason(position.id(), position.group(), topic);
        return orphaned != null
                ? Optional.of(orphaned)
                : readers.of(position.group(), topic).flatMap(this::obstacle);
    }

    private Optional<String> obstacle(HandlerInfo handler) {
        String subject = "Handler '" + handler.name() + "' ";
        HandlerReport.Pause pause = JdbcHandlerStore.pause(tables, handler);
        if (pause != null) {
            return Optional.of(subject + "was paused by " + pause.actor() + ". The replay waits until it is resumed.");
        }
        return access.local()
                .find(handler.name())
                .filter(runner -> runner.info().equals(handler))
                .map(HandlerRunner::status)
                .filter(status -> status.state() != HandlerState.RUNNING)
                .map(status -> (subject + "is " + status.state() + " in this instance. " + status.reason()).strip());
    }

    private List<PositionRow> positions() {
        List<Long> ids = tables.queryLongs("select distinct partition_id from {replay} where action_id = ?", actionId);
        Scope scope = access.scope(tables);
        return PositionRow.all(tables).stream()
                .filter(position -> ids.contains(position.id())
                        && scope.sees(position.group(), position.partition().topic()))
                .toList();
    }
}
