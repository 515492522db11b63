package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Takes partitions into a lane and out of it. Rebalances and every kind of recovery go through here. */
final class Ownership {

    private static final Log log = LogFactory.getLog(Lane.class);

    private final LaneContext context;
    private final Claims claims;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Quarantine quarantine;
    private final DeadLetterWriter writer;
    private final Scheduler scheduler;
    private final Overtaking overtaking;
    private final Leftovers leftovers;

    Ownership(
            LaneContext context,
            Claims claims,
            Inbox inbox,
            OutageGuard guard,
            Quarantine quarantine,
            DeadLetterWriter writer,
            Scheduler scheduler,
            Overtaking overtaking) {
        this.context = context;
        this.claims = claims;
        this.inbox = inbox;
        this.guard = guard;
        this.quarantine = quarantine;
        this.writer = writer;
        this.scheduler = scheduler;
        this.overtaking = overtaking;
        this.leftovers = new Leftovers(context, writer);
    }

    void claimAssigned() {
        List<Position> positions = context.source().claim();
        if (!positions.isEmpty()) {
            adopt(positions);
            leftovers.lookNow();
        }
        leftovers.step(context.now());
    }

    private void adopt(List<Position> positions) {
        boolean first = claims.positions().isEmpty();
        long now = context.now();
        // All are registered before any is read, so that a failure to read abandons them all.
        positions.forEach(position -> claims.add(position, now));
        for (Position position : positions) {
            Partition partition = position.partition();
            boolean laneHadRows = !inbox.isEmpty();
            index(partition, now);
            overtaking.claimed(partition);
            guard.adopt(position.guard(), first, inbox.hasRows(partition), laneHadRows);
            first = false;
            scheduler.lookForReplays(partition);
            if (quarantine.claimed(position, now)) {
                log.warn(context.subject() + " runs the next messages of " + partition + " singly, because its last "
                        + position.crashes() + " owners ended abruptly");
            }
        }
    }

    private void index(Partition partition, long now) {
        boolean holdKey = context.settings().holdKey();
        AtomicBoolean staleHolds = new AtomicBoolean();
        Map<Long, List<InboxEntry>> supersededByWinner = new HashMap<>();
        context.store().scan(partition, row -> {
            if (row.state() == RowState.FAILED) {
                writer.sweep(partition, now);
            }
            if (row.winnerSeq() != row.seq()) {
                supersededByWinner
                        .computeIfAbsent(row.winnerSeq(), seq -> new ArrayList<>())
                        .add(row);
                return;
            }
            List<InboxEntry> superseded = supersededByWinner.remove(row.seq());
            if (row.state() == RowState.WAITING || (holdKey && row.keyHash() != null)) {
                Long key = Inbox.key(partition, row.keyHash());
                inbox.add(
                        partition,
                        row.replay() && !holdKey ? inbox.replayKey(key, row.seq()) : key,
                        row,
                        superseded == null ? List.of() : superseded,
                        false);
            } else if (row.state() == RowState.HELD) {
                staleHolds.set(true);
            }
        });
        if (staleHolds.get()) {
            context.store().releaseHolds(partition);
        }
    }

    /** Follows what operators have done to dead letters: queued some for replay, or discarded some that held keys. */
    void deadLettersChanged() {
        for (Partition partition : claims.partitions()) {
            scheduler.lookForReplays(partition);
            if (inbox.hasHolds()) {
                Set<Long> stillHeld = new HashSet<>();
                context.store().scan(partition, row -> {
                    if (row.state() != RowState.WAITING) {
                        stillHeld.add(row.seq());
                    }
                });
                inbox.removeIf(
                        entry -> entry.holds && entry.partition.equals(partition) && !stillHeld.contains(entry.seq));
            }
        }
    }

    /** Lets go of partitions in good order. */
    void release(List<Partition> partitions, @Nullable Batch batch) {
        for (Partition partition : partitions) {
            Position position = forget(partition, batch);
            if (position != null) {
                context.source().release(position);
            }
        }
    }

    /** Drops all that is known of partitions, so that they are claimed again if they are still assigned. */
    void abandon(List<Partition> partitions, @Nullable Batch batch) {
        for (Partition partition : partitions) {
            forget(partition, batch);
            context.source().abandon(partition);
        }
    }

    private @Nullable Position forget(Partition partition, @Nullable Batch batch) {
        if (batch != null) {
            batch.open = new ArrayList<>(batch.open.stream()
                    .filter(message -> !message.partition.equals(partition))
                    .toList());
        }
        inbox.forget(partition);
        writer.forget(partition);
        scheduler.forget(partition);
        overtaking.forget(partition);
        quarantine.forget(partition);
        return claims.remove(partition);
    }
}
