package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.failure.Review;
import io.messagingfailure.internal.intake.Claims;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.intake.ReplayFeed;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.settle.SettlementBuilder.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns verdicts into settlements, and makes the lane's memory follow those that commit. */
public record Settler(
        LaneContext context,
        Claims claims,
        InboxIndex inbox,
        OutageGuard guard,
        Quarantine quarantine,
        Overtaking overtaking,
        Unsealed unsealed,
        DeadLetterWriter writer,
        ReplayFeed replays,
        FateCounts counts) {

    /**
     * A settlement, with what the lane must remember if it commits.
     *
     * @param cut with the verdicts as they are after {@code review}
     */
    public record Draft(Cut cut, Review review, SettlementBuilder builder, Settlement settlement)
            implements Call.Proposal {}

    /** Works out the settlement of a cut. Nothing changes until {@link #submitted}. */
    public Draft draft(Batch batch, Cut cut) {
        return draft(batch, cut, false);
    }

    private Draft draft(Batch batch, Cut cut, boolean keepRest) {
        Review review = guard.review(cut.settled(), batch.purpose);
        SettlementBuilder builder = builder(review.verdicts());
        // What has been superseded must never run after a later message of its key, not even after a crash.
        Predicate<Message> regrouped = message -> message.isRegrouped() && !message.isFresh();
        cut.rest().stream().filter(regrouped).forEach(message -> builder.keep(message, message.row.attempts()));
        if (keepRest || cut.rest().stream().anyMatch(builder::skips)) {
            cut.rest().stream()
                    .filter(message -> message.isFresh() || (keepRest && !message.isStored() && !message.isRegrouped()))
                    .forEach(message -> builder.keep(message, message.row.attempts()));
        }
        return draft(new Cut(review.verdicts(), cut.rest(), cut.messageIds()), review, builder, false);
    }

    private SettlementBuilder builder(List<Verdict.On> verdicts) {
        SettlementBuilder builder = new SettlementBuilder(context, inbox, overtaking.update());
        verdicts.forEach(on -> builder.add(on.message(), on.verdict()));
        return builder;
    }

    private Draft draft(Cut cut, Review review, SettlementBuilder builder, boolean allPositions) {
        List<Position> positions = positions(builder, review.state(), allPositions);
        Fence fence = new Fence(Fence.Mode.ADVANCE, unsealed.in(positions));
        return new Draft(cut, review, builder, builder.build(cut.messageIds(), positions, fence));
    }

    /** Settles a cut in a transaction of its own. */
    public void settle(Batch batch, Cut cut) {
        commit(batch, draft(batch, cut));
    }

    /** The same, and the messages that stay in the batch are stored too. */
    public void settleAndKeepRest(Batch batch, Cut cut) {
        commit(batch, draft(batch, cut, true));
    }

    /** Stores messages, each with the attempts that {@code attempts} gives, and leaves them in their batch. */
    public void keep(Batch batch, List<Message> messages, Function<Message, Attempts> attempts) {
        SettlementBuilder builder = builder(List.of());
        messages.forEach(message -> builder.keep(message, attempts.apply(message)));
        commit(batch, draft(Cut.nothingOf(batch), guard.review(List.of(), batch.purpose), builder, messages.isEmpty()));
    }

    /** Stores every position with no message involved, which also shows whether the lane still owns them. */
    public void storePositions() {
        keep(new Batch(List.of(), Batch.Purpose.PARK, false), List.of(), message -> Attempts.NONE);
    }

    /**
     * Makes the lane's memory follow a parallel call that has committed, and then settles the other verdicts of its
     * batch. The outage guard reviews them all together.
     *
     * @param earlier verdicts of other batches to settle with them
     */
    public void received(Batch batch, Receipt.Draft call, List<Verdict.On> earlier) {
        Map<Message, Verdict> own = new HashMap<>();
        call.cut().settled().forEach(on -> own.put(on.message(), on.verdict()));
        batch.apply(new Judgement.Decided(own));
        Cut decided = Cut.decided(batch);
        Review review = guard.review(
                Stream.concat(earlier.stream(), decided.settled().stream()).toList(), batch.purpose);
        unsealed.add(call.cut().settled(), context.now());
        follow(batch, call.cut(), call.builder());
        List<Verdict.On> rest = review.verdicts().stream()
                .filter(on -> !own.containsKey(on.message()))
                .toList();
        if (rest.isEmpty()) {
            guard.committed(review);
        } else {
            overtaking.lookUp(rest.stream().map(Verdict.On::message).toList());
            commit(batch, draft(new Cut(rest, decided.rest(), Set.of()), review, builder(rest), false));
        }
    }

    private List<Position> positions(SettlementBuilder builder, GuardState state, boolean all) {
        List<Position> positions = new ArrayList<>();
        for (Position before : claims.positions()) {
            Partition partition = before.partition();
            int crashes = quarantine.crashes(before);
            if (all
                    || builder.touches(partition)
                    || crashes != before.crashes()
                    || OutageGuard.mustStore(state, before.guard(), inbox.hasRows(partition))) {
                long offset = Math.max(before.offset(), builder.nextOffset(partition));
                positions.add(new Position(
                        partition, before.owner(), before.version() + 1, offset, claims.nextSeq(), state, crashes));
            }
        }
        return positions;
    }

    private void commit(Batch batch, Draft draft) {
        boolean empty = draft.settlement().positions().isEmpty();
        submitted(batch, draft, empty ? Commit.DONE : context.store().settle(draft.settlement()));
    }

    /**
     * Makes the lane's memory follow a settlement that has gone to the store.
     *
     * @throws LostException if that is not known to have committed
     */
    public void submitted(Batch batch, Draft draft, Commit commit) {
        List<Position> positions = draft.settlement().positions();
        requireDone(commit, positions.stream().map(Position::partition).toList());
        for (Position position : positions) {
            claims.committed(position);
            unsealed.forget(position.partition());
            context.source().settled(position.partition(), position.offset());
        }
        guard.committed(draft.review());
        follow(batch, draft.cut(), draft.builder());
    }

    /** Throws {@link LostException} for the partitions unless the commit is known to have taken effect. */
    public static void requireDone(Commit commit, List<Partition> partitions) {
        if (!(commit instanceof Commit.Done)) {
            String why = commit instanceof Commit.Unknown unknown
                    ? "cannot tell whether a commit took effect (" + Failures.summary(unknown.cause()) + ")"
                    : "was fenced and has rolled back";
            throw new LostException(why, partitions);
        }
    }

    private void follow(Batch batch, Cut cut, SettlementBuilder builder) {
        builder.changes.forEach(this::index);
        builder.failedKeys.committed();
        cut.settled().forEach(quarantine::settled);
        replays.settled(cut.settled());
        batch.settled(
                cut,
                builder.changes.stream()
                        .filter(Change::staysOpen)
                        .map(Change::message)
                        .toList());
        counts.report(cut.settled());
    }

    private void index(Change change) {
        Message winner = change.message();
        List<InboxRow> rows = change.rows();
        List<Message> members = winner.members();
        members.subList(0, members.size() - 1).forEach(loser -> inbox.remove(loser.partition, loser.row.seq()));
        boolean failed = !rows.isEmpty() && rows.get(0).state() == RowState.FAILED;
        if (failed) {
            writer.add(rows);
        }
        if (rows.isEmpty() || (failed && (!context.settings().holdKey() || winner.key() == null))) {
            inbox.remove(winner.partition, winner.row.seq());
        } else {
            int own = rows.size() - 1;
            List<InboxEntry> superseded = own == 0
                    ? List.of()
                    : rows.subList(0, own).stream().map(InboxRow::entry).toList();
            inbox.put(winner.partition, winner.key(), rows.get(own).entry(), superseded, change.staysOpen());
        }
    }
}
