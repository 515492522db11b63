package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.lane.Overtaking.Ending;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FateListener;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.rules.Decision;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns verdicts into settlements, and makes the lane's memory follow those that commit. */
final class Settler {

    /** What the lane knows of some partitions may be out of date, so they must be claimed again. */
    static final class Lost extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        final transient List<Partition> partitions;

        Lost(String why, List<Partition> partitions) {
            super(why, null, false, false);
            this.partitions = partitions;
        }
    }

    /** A row that waits no longer than this is gone before anybody looks for its frame. */
    private static final long QUICK_RETRY_MILLIS = 2_000;

    private final LaneContext context;
    private final Claims claims;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Quarantine quarantine;
    private final DeadLetterWriter writer;
    private final Overtaking overtaking;

    Settler(
            LaneContext context,
            Claims claims,
            Inbox inbox,
            OutageGuard guard,
            Quarantine quarantine,
            DeadLetterWriter writer,
            Overtaking overtaking) {
        this.context = context;
        this.claims = claims;
        this.inbox = inbox;
        this.guard = guard;
        this.quarantine = quarantine;
        this.writer = writer;
        this.overtaking = overtaking;
    }

    /**
     * Commits the handler's transaction with the messages that it handled, and with every verdict up to them: a
     * success shows that the failures before it were no outage.
     *
     * @param transaction null if the handler ran outside one
     * @return why the handler's writes could not commit, in which case nothing has changed, or null
     */
    Commit.@Nullable Refused commit(
            Batch batch, Call call, Collection<Message> handled, @Nullable Transaction transaction) {
        Draft draft = new Draft(guard.afterSuccess(handled), overtaking.update());
        for (Message message : handled) {
            message.verdict = Verdict.HANDLED;
            Deduplication.addIds(message, draft.messageIds);
        }
        List<Message> duplicates = call.duplicates().stream()
                .filter(message -> Deduplication.isSeen(message, draft.messageIds))
                .toList();
        duplicates.forEach(message -> message.verdict = Verdict.DUPLICATE);
        draft.messageIds.removeAll(batch.seenIds);

        List<Message> open = batch.open;
        for (int left = handled.size() + duplicates.size(); left > 0; draft.extent++) {
            Message message = open.get(draft.extent);
            if (Verdict.HANDLED.equals(message.verdict) || (!duplicates.isEmpty() && duplicates.contains(message))) {
                left--;
            }
        }
        while (draft.extent < open.size()
                && open.get(draft.extent).verdict != null
                && !Verdict.isDoubtful(open.get(draft.extent).verdict)) {
            draft.extent++;
        }
        Commit.Refused refusal = commit(batch, draft, transaction);
        if (refusal != null) {
            handled.forEach(message -> message.verdict = null);
            duplicates.forEach(message -> message.verdict = null);
        } else {
            quarantine.succeeded();
        }
        return refusal;
    }

    /** Ends the batch. What has no verdict waits in the inbox. */
    void finish(Batch batch) {
        Draft draft = new Draft(guard.afterFailures(batch.open), overtaking.update());
        for (Message message : batch.open) {
            if (message.verdict == null) {
                message.verdict = Verdict.WAIT;
            }
        }
        draft.extent = batch.open.size();
        commit(batch, draft, null);
    }

    /** Stores messages as they are, and leaves them in their batch. */
    void keep(List<Message> messages) {
        Draft draft = new Draft(guard.state(), overtaking.update());
        messages.forEach(draft::keep);
        write(draft, null);
    }

    /** Has messages wait in the inbox until {@code time}, at no cost to them. */
    void postpone(List<Message> messages, long time) {
        Draft draft = new Draft(guard.state(), overtaking.update());
        messages.forEach(message -> draft.write(message, RowState.WAITING, time, message.attempts, message.failure));
        write(draft, null);
    }

    /** Stores every position with no message involved, which also shows whether the lane still owns them. */
    void storePositions() {
        Draft draft = new Draft(guard.state(), overtaking.update());
        claims.partitions().forEach(draft::touch);
        write(draft, null);
    }

    private Commit.@Nullable Refused commit(Batch batch, Draft draft, @Nullable Transaction transaction) {
        List<Message> settled = new ArrayList<>(draft.extent);
        List<Message> rest = new ArrayList<>(batch.open.size() - draft.extent);
        for (int i = 0; i < batch.open.size(); i++) {
            Message message = batch.open.get(i);
            (i < draft.extent && message.verdict != null ? settled : rest).add(message);
        }
        draft.fates = context.listener() instanceof FateListener ? new LinkedHashMap<>() : null;
        settled.forEach(message -> settle(batch, draft, message));
        // What has been superseded must never run after a later message of its key, not even after a crash.
        rest.stream().filter(message -> message.regrouped && !message.isFresh()).forEach(draft::keep);
        if (rest.stream().anyMatch(draft::skips)) {
            rest.stream().filter(Message::isFresh).forEach(draft::keep);
        }
        Commit.Refused refusal = write(draft, transaction);
        if (refusal == null) {
            batch.open = rest;
            batch.seenIds.addAll(draft.messageIds);
            settled.stream()
                    .filter(message -> !(message.verdict instanceof Verdict.Wait))
                    .forEach(quarantine::finished);
        }
        return refusal;
    }

    private void settle(Batch batch, Draft draft, Message message) {
        if (message.verdict instanceof Verdict.Done done) {
            draft.remove(message);
            draft.count(done.count(), message);
            draft.failedKeys.ended(
                    message, done.count() == LaneListener.Count.HANDLED ? Ending.TOOK_EFFECT : Ending.DROPPED);
            draft.liveHandled += done.count() == LaneListener.Count.HANDLED && isFirstAttempt(message) ? 1 : 0;
        } else if (message.verdict instanceof Verdict.Failed failed) {
            boolean excused = !failed.trusted() && guard.suspendsAt(draft.guard.streak());
            if (!excused) {
                spend(draft, message, failed, failed.decision());
            } else if (batch.purpose == Batch.Purpose.RELEASE && !failed.isTransient()) {
                spend(draft, message, failed, Decision.DEAD_LETTER);
            } else {
                guard.excusing(failed.diagnosis().withFrames().brief());
                draft.write(
                        message,
                        RowState.WAITING,
                        message.dueAt,
                        message.attempts.excused(failed.alone()),
                        failed.diagnosis().brief());
            }
        } else if (message.verdict instanceof Verdict.Overtaken) {
            draft.skip(message, context.settings().holdKey());
            draft.count(LaneListener.Count.OVERTAKEN, message);
        } else {
            draft.leaveWaiting(message);
        }
    }

    private void spend(Draft draft, Message message, Verdict.Failed failed, Decision decision) {
        long delay =
                decision instanceof Decision.ScheduleRetry retry ? retry.delay().toMillis() : 0;
        Attempts attempts = message.attempts.spent(
                failed.failures(), failed.underTransientRule(), delay, failed.alone(), guard.joins(message));
        if (decision instanceof Decision.Discard) {
            draft.remove(message);
            draft.count(LaneListener.Count.DISCARDED, message);
            draft.failedKeys.ended(message, Ending.DROPPED);
            return;
        }
        draft.liveFailed += isFirstAttempt(message) ? 1 : 0;
        if (decision instanceof Decision.ScheduleRetry) {
            Diagnosis diagnosis = delay <= QUICK_RETRY_MILLIS
                    ? failed.diagnosis()
                    : failed.diagnosis().withFrames();
            draft.write(message, RowState.WAITING, context.now() + delay, attempts, diagnosis.brief());
            draft.count(LaneListener.Count.RETRIED, message);
        } else {
            draft.write(
                    message,
                    RowState.FAILED,
                    context.now(),
                    attempts,
                    failed.diagnosis().full());
            draft.failedKeys.ended(message, Ending.FAILED_FOR_GOOD);
        }
    }

    /** The breaker counts each live message once. */
    private static boolean isFirstAttempt(Message message) {
        return !message.isReplay() && message.attempts.failures() == 0;
    }

    private Commit.@Nullable Refused write(Draft draft, @Nullable Transaction transaction) {
        draft.positions = positions(draft);
        if (!draft.positions.isEmpty()) {
            Settlement settlement = draft.settlement();
            Commit commit = transaction != null
                    ? transaction.commit(settlement)
                    : context.store().settle(settlement);
            if (commit instanceof Commit.Refused refused) {
                return refused;
            }
            if (!(commit instanceof Commit.Done)) {
                throw new Lost(
                        commit instanceof Commit.Unknown unknown
                                ? "cannot tell whether a commit took effect (" + Failures.summary(unknown.cause()) + ")"
                                : "was fenced and has rolled back",
                        draft.positions.stream().map(Position::partition).toList());
            }
        }
        committed(draft);
        return null;
    }

    private List<Position> positions(Draft draft) {
        List<Position> positions = new ArrayList<>();
        for (Position before : claims.positions()) {
            Partition partition = before.partition();
            int crashes = quarantine.crashes(before);
            if (draft.touches(partition)
                    || crashes != before.crashes()
                    || OutageGuard.mustStore(draft.guard, before.guard(), inbox.hasRows(partition))) {
                positions.add(new Position(
                        partition,
                        before.owner(),
                        before.version() + 1,
                        draft.offset(before),
                        claims.nextSeq(),
                        draft.guard,
                        crashes));
            }
        }
        return positions;
    }

    private void committed(Draft draft) {
        for (Position position : draft.positions) {
            claims.committed(position);
            context.source().settled(position.partition(), position.offset());
        }
        guard.committed(draft.guard);
        draft.apply(inbox, writer, context.settings().holdKey());
        context.breaker().record(context.now(), draft.liveHandled, draft.liveFailed);
        draft.counts.forEach((count, messages) -> context.listener().counted(count, messages[0]));
        if (draft.fates != null && context.listener() instanceof FateListener listener) {
            draft.fates.forEach(
                    (message, count) -> message.members().forEach(member -> listener.counted(count, member.envelope)));
        }
    }
}
