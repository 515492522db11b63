package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.KeyOrder;
import io.messagingfailure.internal.intake.Claims;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.settle.Leftovers;
import io.messagingfailure.internal.settle.Settler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes partitions into a lane and out of it. Rebalances and every kind of recovery go through here. */
final class Ownership {

    private final LaneContext context;
    private final Claims claims;
    private final InboxIndex inbox;
    private final Settler settler;

    private final Leftovers leftovers;
    private final Consumer<Partition> dropWork;
    private int claimsMade;

    /** @param dropWork forgets the messages of a partition that the lane has in hand */
    Ownership(Settler settler, Leftovers leftovers, Consumer<Partition> dropWork) {
        this.dropWork = dropWork;
        this.context = settler.context();
        this.claims = settler.claims();
        this.inbox = settler.inbox();
        this.settler = settler;

        this.leftovers = leftovers;
    }

    void claimAssigned() {
        List<Position> positions = context.source().claim();
        boolean first = claims.positions().isEmpty();
        long now = context.now();
        // All are registered before any is read, so that a failure to read abandons them all.
        positions.forEach(position -> claims.add(position, now));
        for (Position position : positions) {
            claimsMade++;
            Partition partition = position.partition();
            boolean laneHadRows = claims.partitions().stream().anyMatch(inbox::hasRows);
            index(partition, now);
            settler.overtaking().claimed(partition);
            settler.guard().adopt(position.guard(), first, inbox.hasRows(partition), laneHadRows);
            first = false;
            settler.replays().lookIn(partition);
            settler.quarantine().claimed(position, now);
            if (position.crashes() > 1) {
                context.warn("looks for a message of " + partition + " that kills the process, because its last "
                        + position.crashes() + " owners ended abruptly");
            }
        }
        leftovers.step(now, !positions.isEmpty());
    }

    /** It changes with every claim. */
    int claimsMade() {
        return claimsMade;
    }

    private void index(Partition partition, long now) {
        boolean holdKey = context.settings().holdKey();
        AtomicBoolean staleHolds = new AtomicBoolean();
        Map<Long, List<InboxEntry>> supersededByWinner = new HashMap<>();
        context.store().scan(partition, row -> {
            if (row.state() == RowState.FAILED) {
                settler.writer().sweep(partition, now);
            }
            if (row.winnerSeq() != row.seq()) {
                supersededByWinner
                        .computeIfAbsent(row.winnerSeq(), seq -> new ArrayList<>())
                        .add(row);
                return;
            }
            List<InboxEntry> superseded = Objects.requireNonNullElse(supersededByWinner.remove(row.seq()), List.of());
            Long key = KeyOrder.key(partition, row.keyHash());
            if (row.state() == RowState.WAITING || (holdKey && key != null)) {
                Long order = row.replay() && !holdKey ? inbox.replayKey(key, row.seq()) : key;
                inbox.put(partition, order, row, superseded, false);
            } else if (row.state() == RowState.HELD) {
                staleHolds.set(true);
            }
        });
        if (staleHolds.get()) {
            context.store().releaseHolds(partition);
        }
    }

    /** Operators may have discarded dead letters that held keys. */
    void followDiscards() {
        for (Partition partition : claims.partitions()) {
            if (inbox.hasHolds()) {
                Set<Long> stillHeld = new HashSet<>();
                context.store().scan(partition, row -> {
                    if (row.state() != RowState.WAITING) {
                        stillHeld.add(row.seq());
                    }
                });
                inbox.retainHolds(partition, stillHeld);
            }
        }
    }

    /** Lets go of partitions in good order. */
    void release(List<Partition> partitions) {
        for (Partition partition : partitions) {
            Position position = forget(partition);
            if (position != null) {
                context.source().release(position);
            }
        }
    }

    /** Drops all that is known of partitions, so that they are claimed again if they are still assigned. */
    void abandon(List<Partition> partitions) {
        for (Partition partition : partitions) {
            forget(partition);
            context.source().abandon(partition);
        }
    }

    private @Nullable Position forget(Partition partition) {
        dropWork.accept(partition);
        inbox.forget(partition);
        settler.replays().forget(partition);
        settler.writer().forget(partition);
        settler.overtaking().forget(partition);
        settler.quarantine().forget(partition);
        settler.unsealed().forget(partition);
        return claims.remove(partition);
    }
}
