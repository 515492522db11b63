package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Repairs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One replay or discard. It goes through each partition in sequence order, in chunks that commit one by one, so a lane
 * never finds a later dead letter of a key queued before an earlier one.
 */
final class BulkAction {

    private static final String DISCARD_NOTE =
            "A discarded dead letter is gone for good. If it holds a key, later messages of that key go on without it.";

    /** The partition's lane cannot commit while a chunk is being written. */
    private static final int CHUNK = 500;

    private final Access access;
    private final Tables tables;
    private final Scope scope;
    private final Selection selection;
    private final Repairs.Options options;
    private final boolean replay;
    private final int subject;
    private final List<Kind> kinds;
    private final Condition condition;
    private final @Nullable DryRun dryRun;

    /** The highest winner that a dry run has counted in each partition. */
    private final Map<Long, Long> lastCounted = new HashMap<>();

    /** How many dead letters each share has that need {@code includeOvertaken}, if it has any. */
    private final Map<Share, Long> overtaken = new HashMap<>();

    private long room;
    private long count;

    BulkAction(Access access, Tables tables, Selection selection, Repairs.Options options, boolean replay) {
        this.access = access;
        this.tables = tables;
        this.scope = access.scope(tables);
        this.selection = selection;
        this.replay = replay;
        this.options = options;
        this.subject = DryRun.subject(selection, options.header(), replay);
        this.kinds = Condition.kinds(tables, scope, selection.filter());
        Condition selected = Condition.of(kinds, selection.filter())
                .and(
                        selection.ids().isEmpty()
                                ? Condition.ofHeader(tables, options.header())
                                : Condition.ofIds(selection.ids()));
        this.room = selection.limit();
        String token = selection.dryRunToken();
        if (token != null) {
            DryRun earlier = DryRun.parse(token, subject);
            if (asksForOvertaken()) {
                earlier.requireSameChecksum(tables, selected);
            }
            selected = earlier.narrow(selected);
            room = Math.min(room, earlier.limit());
        }
        this.dryRun = selection.isDryRun() ? DryRun.begin(tables, selected, room) : null;
        this.condition = dryRun == null ? selected : dryRun.narrow(selected);
    }

    ActionResult run(String actor) {
        Readers readers = access.readers(tables);
        Map<String, Long> skipped = new TreeMap<>(missingIds());
        List<Share> shares = new ArrayList<>();
        for (Share share : Share.all(tables, condition)) {
            String obstacle = obstacle(share, readers);
            if (obstacle == null) {
                shares.add(share);
                countOvertaken(share, readers);
            } else {
                skipped.merge(obstacle, share.count(), Long::sum);
            }
        }
        long allOvertaken =
                overtaken.values().stream().mapToLong(Long::longValue).sum();
        if (allOvertaken > 0 && !selection.includesOvertaken()) {
            skipped.put(Overtaken.REASON, allOvertaken);
        }
        long planned = Math.min(
                room,
                shares.stream().mapToLong(Share::count).sum() - (selection.includesOvertaken() ? 0 : allOvertaken));
        Long actionId = selection.isDryRun() ? null : record(shares, planned, actor);
        try {
            workThrough(shares, planned, actionId);
        } catch (RuntimeException e) {
            abandon(actionId, e);
            throw e;
        }
        return new ActionResult(
                actionId,
                selection.isDryRun(),
                count,
                skipped.entrySet().stream()
                        .map(entry -> new ActionResult.Skipped(entry.getValue(), entry.getKey()))
                        .toList(),
                allOvertaken,
                replay ? Overtaken.note(selection) : DISCARD_NOTE,
                dryRunToken(shares));
    }

    /** Unless the limit cut it short, a dry run has counted its shares to their ends, if only as overtaken. */
    private @Nullable String dryRunToken(List<Share> shares) {
        if (dryRun == null) {
            return null;
        }
        Map<Long, Long> lastWinners = room == 0
                ? lastCounted
                : shares.stream().collect(Collectors.toMap(Share::partitionId, Share::last, Math::max));
        DryRun counted = dryRun.upTo(lastWinners);
        return (asksForOvertaken() ? counted.withChecksum(tables, condition) : counted).token(subject);
    }

    private boolean asksForOvertaken() {
        return Boolean.TRUE.equals(selection.filter().overtaken());
    }

    private void countOvertaken(Share share, Readers readers) {
        if (replay && Overtaken.needAsking(readers, share.group(), share.topic())) {
            long found = new PartitionRows(tables, share.partitionId(), share.group())
                    .countOvertaken(condition, new PartitionRows.Range(share.first(), share.last()));
            if (found > 0) {
                overtaken.put(share, found);
            }
        }
    }

    private @Nullable String obstacle(Share share, Readers readers) {
        if (!replay) {
            return share.state().equals("TAKEN") && !readers.isOrphan(share.group(), share.topic())
                    ? "Their replay has begun."
                    : null;
        }
        if (!share.state().equals("DEAD")) {
            return "They are being replayed already.";
        }
        return readers.orphanReason(share.partitionId(), share.group(), share.topic());
    }

    /** Says which of the selected ids are gone, as a reason with its count. It is an error if all are. */
    private Map<String, Long> missingIds() {
        Set<Long> missing = new TreeSet<>(selection.ids());
        if (!missing.isEmpty()) {
            Condition visible = Condition.of(kinds, selection.filter()).and(Condition.ofIds(selection.ids()));
            tables.queryLongs("select id from {dead_letter} where " + visible.sql())
                    .forEach(missing::remove);
        }
        if (missing.isEmpty()) {
            return Map.of();
        }
        OperationException gone = Access.noDeadLetter(missing.iterator().next()
                + (missing.size() > 1 ? ", nor are there " + (missing.size() - 1) + " more of the ids" : ""));
        if (missing.size() == selection.ids().size()) {
            throw gone;
        }
        return Map.of(String.valueOf(gone.getMessage()), (long) missing.size());
    }

    private long record(List<Share> shares, long planned, String actor) {
        String group = scope.auditGroup(shares.stream().map(Share::group).collect(Collectors.toSet()));
        AuditEntry.Action action = replay ? AuditEntry.Action.REPLAY : AuditEntry.Action.DISCARD;
        long now = access.clock().millis();
        Audit audit = new Audit(tables);
        return tables.inTransaction(() -> {
            long id = audit.record(action, group, target(), actor, now);
            audit.begin(id, selection, options.requestId(), shares.isEmpty() ? 0 : Math.max(1, planned), now);
            return id;
        });
    }

    /** The selection in words, with the name of its cause, which nobody could look up once the dead letters are gone. */
    private String target() {
        String target = selection.toString();
        if (selection.filter().failureGroup() != null && !kinds.isEmpty()) {
            Kind kind = kinds.get(0);
            target = target.replace(
                    "group=" + kind.failureGroup(), "cause=" + Tables.cause(kind.rootCauseType(), kind.frame()));
        }
        return options.header() == null ? target : "header=(hidden), " + target;
    }

    /** The shares take turns, so that a lane handles one partition's chunk while the next partition is locked. */
    private void workThrough(List<Share> shares, long planned, @Nullable Long actionId) {
        Map<Share, Iterator<PartitionRows.Range>> chunks = new HashMap<>();
        Deque<Share> turns = new ArrayDeque<>(shares);
        while (room > 0 && !turns.isEmpty()) {
            Share share = turns.removeFirst();
            PartitionRows rows = new PartitionRows(tables, share.partitionId(), share.group());
            Iterator<PartitionRows.Range> ranges = chunks.computeIfAbsent(
                    share,
                    unused -> rows.split(condition, share.first(), share.last(), CHUNK)
                            .iterator());
            PartitionRows.Range range = ranges.next();
            if (ranges.hasNext()) {
                turns.addLast(share);
            }
            if (actionId == null) {
                count += chunk(rows, share, range, null);
                continue;
            }
            Audit audit = new Audit(tables);
            count += rows.locked(() -> {
                long changed = chunk(rows, share, range, actionId);
                long pending = room == 0 || turns.isEmpty() ? 0 : Math.max(1, planned - count - changed);
                audit.advance(actionId, changed, pending, access.clock().millis());
                rows.raiseRevision();
                return changed;
            });
            access.changed(share.group());
            if (replay && audit.isStopped(actionId)) {
                tables.inTransaction(() -> {
                    audit.cancelPending(actionId);
                    return actionId;
                });
                new RunningReplay(access, tables, actionId).dropQueued();
                return;
            }
        }
    }

    /** If this fails too, the action counts as interrupted once it has been silent for a while. */
    private void abandon(@Nullable Long actionId, RuntimeException failure) {
        try {
            if (actionId != null) {
                tables.inTransaction(() -> {
                    new Audit(tables).abandon(actionId);
                    return actionId;
                });
            }
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }

    /** Returns how many dead letters it changed, or would change. */
    private long chunk(PartitionRows rows, Share share, PartitionRows.Range range, @Nullable Long actionId) {
        boolean skipOvertaken = overtaken.containsKey(share) && !selection.includesOvertaken();
        List<Long> winners = rows.winners(share.state(), condition, range, skipOvertaken, room);
        if (winners.isEmpty()) {
            return 0;
        }
        room -= winners.size();
        if (actionId == null) {
            lastCounted.merge(share.partitionId(), winners.get(winners.size() - 1), Math::max);
            return rows.count(share.state(), winners);
        }
        if (!replay) {
            rows.recordDiscard(share.state(), winners, actionId, access.clock().millis());
        }
        return replay
                ? rows.queue(winners, actionId, selection.includesOvertaken())
                : rows.discard(share.state(), winners);
    }
}
