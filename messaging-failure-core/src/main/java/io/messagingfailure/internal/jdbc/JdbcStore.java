package io.messagingfailure.internal.jdbc;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Replays;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Store} of one handler. It is safe for many threads, of which one at a time moves dead letters. */
final class JdbcStore implements Store {

    private final Database database;
    private final Clock clock;

    private final Duration callTimeout;

    private final InboxTable inbox;
    private final DeadLetterTable deadLetters;
    private final MessageIdTable messageIdTable;
    private final FailedKeyTable failedKeys;
    private final Replays replays;
    private final Move move;
    private final FenceWriter fence;
    private final SettlementWriter writer;
    private final CommitCheck commitCheck;
    private final Consumer<DeadLetter> copier;
    private volatile @Nullable BoundTransaction lastMove;

    JdbcStore(
            Database database,
            Clock clock,
            String group,
            String handler,
            Duration callTimeout,
            Duration dedupRetention,
            Consumer<DeadLetter> copier) {
        PartitionIds partitionIds = new PartitionIds(group);
        this.database = database;
        this.clock = clock;

        this.callTimeout = callTimeout;

        this.inbox = new InboxTable(database, partitionIds, handler);
        this.deadLetters = new DeadLetterTable(database, partitionIds);
        this.messageIdTable = new MessageIdTable(database, group);
        this.failedKeys = new FailedKeyTable(database, partitionIds);
        this.fence = database.dialect().fenceWriter(inbox, partitionIds);
        this.writer = new SettlementWriter(
                database,
                fence,
                inbox,
                deadLetters,
                failedKeys,
                messageIdTable,
                () -> clock.millis() + dedupRetention.toMillis());
        this.commitCheck = new CommitCheck(database, new PositionTable(database, group), inbox, writer);
        this.replays = new ReplayTable(
                database, partitionIds, deadLetters, clock, new PositionTable(database, group)::callOwners);
        this.move = new Move(inbox, deadLetters, group, handler);
        this.copier = copier;
    }

    @Override
    public Transaction begin() {
        return settling(() -> database.beginCall(callTimeout));
    }

    @Override
    public Commit settle(Settlement settlement) {
        Commit commit = settling(() -> database.beginSettlement(settlement)).commit(settlement);
        if (commit instanceof Commit.Refused refused) {
            throw SqlErrors.explain("commit", refused.cause());
        }
        return commit;
    }

    private Transaction settling(Supplier<BoundTransaction> begin) {
        return new SettlingTransaction(SqlErrors.attempt("begin a transaction", begin), writer, fence, commitCheck);
    }

    @Override
    public boolean isReachable() {
        return database.connections().isReachable();
    }

    @Override
    public void scan(Partition partition, Consumer<InboxEntry> sink) {
        List<InboxEntry> page = entriesAfter(partition, Long.MIN_VALUE);
        while (!page.isEmpty()) {
            page.forEach(sink);
            page = entriesAfter(partition, page.get(page.size() - 1).seq());
        }
    }

    private List<InboxEntry> entriesAfter(Partition partition, long seq) {
        return SqlErrors.attempt("read the inbox of " + partition, () -> inbox.entriesAfter(partition, seq));
    }

    @Override
    public List<InboxRow> load(Collection<RowId> rows) {
        return SqlErrors.attempt("read the inbox", () -> inbox.load(rows));
    }

    @Override
    public List<InboxRow> failed(Partition partition, long afterSeq, int maxRows, long maxBytes) {
        return SqlErrors.attempt(
                "read the inbox of " + partition, () -> inbox.failed(partition, afterSeq, maxRows, maxBytes));
    }

    @Override
    public List<InboxRow> queuedReplays(Partition partition, int maxRows, long maxBytes) {
        return SqlErrors.attempt(
                "read the replays of " + partition,
                () -> database.withoutWaiting(
                        () -> deadLetters.queued(partition, "", maxRows, maxBytes, clock.millis())));
    }

    @Override
    public Replays replays() {
        return replays;
    }

    @Override
    public List<DeadLetter> moveToDeadLetters(
            List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys) {
        return SqlErrors.attempt("write dead letters", () -> {
            BoundTransaction transaction = database.beginMove(callTimeout);
            lastMove = transaction;
            return transaction.complete(() -> {
                List<DeadLetter> stored = move.run(transaction, rows, interceptor, holdKeys);
                stored.forEach(copier);
                transaction.writeSends();
                return stored;
            });
        });
    }

    @Override
    public void abortMove() {
        BoundTransaction transaction = lastMove;
        if (transaction != null) {
            transaction.abort();
        }
    }

    @Override
    public void releaseHolds(Partition partition) {
        SqlErrors.attempt(
                "release the held keys of " + partition,
                () -> database.inTransaction(() -> inbox.deleteHeld(partition)));
    }

    @Override
    public Set<MessageId> seen(Collection<MessageId> messageIds) {
        return SqlErrors.attempt("look up message ids", () -> messageIdTable.seen(messageIds));
    }

    @Override
    public void scanFailedKeys(Partition partition, LongConsumer sink) {
        List<Long> page = hashesFrom(partition, Long.MIN_VALUE);
        // The last hash of a full page is the first of the next.
        while (page.size() == FailedKeyTable.SCAN_PAGE) {
            page.subList(0, page.size() - 1).forEach(sink::accept);
            page = hashesFrom(partition, page.get(page.size() - 1));
        }
        page.forEach(sink::accept);
    }

    private List<Long> hashesFrom(Partition partition, long first) {
        return SqlErrors.attempt("read the failed keys of " + partition, () -> failedKeys.hashesFrom(partition, first));
    }

    @Override
    public List<FailedKey> failedKeys(Partition partition, Collection<Long> keyHashes) {
        return SqlErrors.attempt("read the failed keys of " + partition, () -> failedKeys.read(partition, keyHashes));
    }

    @Override
    public Set<Long> includingOvertaken(Collection<Long> deadLetterIds) {
        return SqlErrors.attempt("read the replays", () -> deadLetters.includingOvertaken(deadLetterIds));
    }
}
