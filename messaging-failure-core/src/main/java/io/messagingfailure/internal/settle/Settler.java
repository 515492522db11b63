package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.failure.Review;
import io.messagingfailure.internal.intake.Claims;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.FateListener;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener.Count;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.settle.SettlementBuilder.Change;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Turns verdicts into settlements, and makes the lane's memory follow those that commit. */
public record Settler(
        LaneContext context,
        Claims claims,
        InboxIndex inbox,
        OutageGuard guard,
        Quarantine quarantine,
        Overtaking overtaking,
        DeadLetterWriter writer,
        FailureRatioBreaker breaker) {

    /** A settlement, with what the lane must remember if it commits. */
    public record Draft(Cut cut, Review review, SettlementBuilder builder, Settlement settlement) {}

    /** Works out the settlement of a cut. Nothing changes until {@link #submitted}. */
    public Draft draft(Batch batch, Cut cut) {
        Review review = guard.review(cut.settled(), batch.purpose);
        SettlementBuilder builder = new SettlementBuilder(context, inbox, overtaking);
        review.verdicts().forEach(on -> builder.add(on.message(), on.verdict()));
        // What has been superseded must never run after a later message of its key, not even after a crash.
        Predicate<Message> regrouped = message -> message.isRegrouped() && !message.isFresh();
        cut.rest().stream().filter(regrouped).forEach(message -> builder.keep(message, message.row.attempts()));
        if (cut.rest().stream().anyMatch(builder::skips)) {
            cut.rest().stream()
                    .filter(Message::isFresh)
                    .forEach(message -> builder.keep(message, message.row.attempts()));
        }
        return new Draft(
                cut, review, builder, builder.build(cut.messageIds(), positions(builder, review.state(), false)));
    }

    /** Settles a cut in a transaction of its own. */
    public void settle(Batch batch, Cut cut) {
        commit(batch, draft(batch, cut));
    }

    /** Stores messages, each with the attempts that {@code attempts} gives, and leaves them in their batch. */
    public void keep(Batch batch, List<Message> messages, Function<Message, Attempts> attempts) {
        SettlementBuilder builder = new SettlementBuilder(context, inbox, overtaking);
        messages.forEach(message -> builder.keep(message, attempts.apply(message)));
        Review review = guard.review(List.of(), batch.purpose);
        Settlement settlement = builder.build(Set.of(), positions(builder, review.state(), messages.isEmpty()));
        commit(batch, new Draft(Cut.nothingOf(batch), review, builder, settlement));
    }

    /** Stores every position with no message involved, which also shows whether the lane still owns them. */
    public void storePositions() {
        keep(new Batch(List.of(), Batch.Purpose.PARK, false), List.of(), message -> Attempts.NONE);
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
        if (!(commit instanceof Commit.Done)) {
            String why = commit instanceof Commit.Unknown unknown
                    ? "cannot tell whether a commit took effect (" + Failures.summary(unknown.cause()) + ")"
                    : "was fenced and has rolled back";
            throw new LostException(
                    why, positions.stream().map(Position::partition).toList());
        }
        for (Position position : positions) {
            claims.committed(position);
            context.source().settled(position.partition(), position.offset());
        }
        List<Change> changes = draft.builder().changes;
        changes.forEach(this::index);
        draft.builder().failedKeys.committed();
        guard.committed(draft.review());
        draft.review().verdicts().forEach(quarantine::settled);
        batch.settled(
                draft.cut(),
                changes.stream().filter(Change::staysOpen).map(Change::message).toList());
        report(draft.review().verdicts());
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

    private void report(List<Verdict.On> verdicts) {
        Map<Count, int[]> counts = new EnumMap<>(Count.class);
        int handled = 0;
        int failed = 0;
        for (Verdict.On on : verdicts) {
            Verdict verdict = on.verdict();
            // The breaker counts each live message once.
            if (!on.message().isReplay() && on.message().row.attempts().failures() == 0) {
                handled += Verdict.HANDLED.equals(verdict) ? 1 : 0;
                failed += verdict instanceof Verdict.Retry || verdict instanceof Verdict.Condemned ? 1 : 0;
            }
            Count count = verdict instanceof Verdict.Done done
                    ? done.count()
                    : verdict instanceof Verdict.Retry
                            ? Count.RETRIED
                            : verdict instanceof Verdict.Overtaken ? Count.OVERTAKEN : null;
            if (count != null) {
                counts.computeIfAbsent(count, absent -> new int[1])[0] +=
                        on.message().size();
                if (context.listener() instanceof FateListener listener) {
                    on.message().members().forEach(member -> listener.counted(count, member.row.envelope()));
                }
            }
        }
        breaker.record(context.now(), handled, failed);
        counts.forEach((count, messages) -> context.listener().counted(count, messages[0]));
    }
}
