package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's driver sends statements that are joined by semicolons in one round trip, and the server skips those that
 * follow an error. So each check raises an error on a miss, and the commit can travel with it. No statement returns
 * text, since the driver would then wait for each answer.
 *
 * <p>A shared fence takes an advisory lock. Shared row locks would let a claim starve, and would use up multixact ids.
 */
final class PostgresFence implements FenceWriter {

    private static final String LIMIT_IDLE =
            "set_config('idle_in_transaction_session_timeout', '" + Dialect.SHORT_IDLE.toMillis() + "', true)";

    /** A plan that is made while the inbox is small would go on reading all of it, and a serializable read would mark all. */
    private static final String BY_INDEX =
            "set_config('enable_seqscan', 'off', true) || set_config('enable_bitmapscan', 'off', true)";

    /** The handler's deferred triggers run in the commit, and should be planned as ever. */
    private static final String AS_EVER =
            "set_config('enable_seqscan', null, true) || set_config('enable_bitmapscan', null, true) is null";

    /** Fails unless the statement before it has found as many rows as its parameter says. */
    private static final String REQUIRE_COUNT = requireCount("");

    private static final String ADVANCE = """
            with locked as (
                select n.*, %s
                from unnest(%s) with ordinality as n(%s, place)
                join {position} p on p.partition_id = n.partition_id and p.owner = n.owner and p.fence = n.fence - 1
                order by n.place
                for no key update of p),
            found as (update {position} p set %s from locked n where p.partition_id = n.partition_id returning true as hit)
            """.formatted(
                    LIMIT_IDLE,
                    "?::bigint[], " + PositionTable.COLUMNS.arrayParameters(),
                    "partition_id, " + PositionTable.COLUMNS.names(),
                    PositionTable.COLUMNS.assignmentsFrom("n"));

    /** Most batches are of one partition, and this costs a fraction of the general statement. */
    private static final String ADVANCE_ONE = "with found as (%s and (select %s) is not null returning true as hit)"
            .formatted(PositionTable.ADVANCE, LIMIT_IDLE);

    /**
     * A serializable update would mark the pages that it reads, and lanes would abort each other. An insert that finds its
     * row there marks nothing. A row that it does insert has no xmax, and is rolled back as fenced.
     */
    private static final String ADVANCE_SERIALIZABLE = """
        with found as (
            insert into {position} as p (partition_id, %s, group_id, topic, partition_no, token)
            select n.*, '', '', 0, '' from unnest(?::bigint[], %s) as n where (select %s) is not null
            on conflict (partition_id) do update set %s where p.owner = excluded.owner and p.fence = excluded.fence - 1
            returning xmax::text <> '0' as hit)
        """.formatted(
                    PositionTable.COLUMNS.names(),
                    PositionTable.COLUMNS.arrayParameters(),
                    LIMIT_IDLE,
                    PositionTable.COLUMNS.assignmentsFrom("excluded"));

    /** It is a statement of its own, so that the next one sees a claim for which it has waited. */
    private static final String SHARE_LOCK =
            "select pg_advisory_xact_lock_shared(?), " + LIMIT_IDLE + " || " + BY_INDEX + " is null;";

    /**
     * Ends the delete of a shared fence. An older snapshot hides a claim, but a key-share lock then fails as a conflict.
     * It does not for the lane's updates, because only {@link PostgresDialect#lockPosition} locks the key.
     */
    private static final String IF_OWNED = " " + """
            and state = 'WAITING' and case when current_setting('transaction_isolation') = 'read committed'
                then exists (select %1$s) else exists (select %1$s for key share) end
            returning true as hit)
            """.formatted(StepwiseFence.OWNED);

    /** A subquery for each row, unlike a join, has only one possible plan. */
    private static final String NONE_BACK = """
            with found as (select (select true from {inbox} where partition_id = ? and seq = gone) as hit
                from unnest(?::bigint[]) as gone)
            """;

    /** The usual call of one message, which has at most one row that must be gone, needs no further statement. */
    private static final String END_ONE = SHARE_LOCK + """
            with found as (delete from {inbox} where partition_id = ? and seq = ?
                and not exists (select from {inbox} where partition_id = ? and seq = ?)
            """ + IF_OWNED + requireCount(", " + AS_EVER) + "commit";

    private static final long NO_ROW = -1;

    private final Sql sql;
    private final InboxTable inbox;
    private final PartitionIds partitionIds;
    private final boolean serializable;
    private final String advanceAll;
    private final String advanceOne;
    private final String noneBack;
    private final String deleteFrom;
    private final String ifOwned;
    private final String endOne;

    PostgresFence(Sql sql, InboxTable inbox, PartitionIds partitionIds, boolean serializable) {
        this.sql = sql;
        this.inbox = inbox;
        this.partitionIds = partitionIds;
        this.serializable = serializable;
        this.advanceAll = sql.expand(serializable ? ADVANCE_SERIALIZABLE : ADVANCE) + REQUIRE_COUNT;
        this.advanceOne = sql.expand(ADVANCE_ONE) + REQUIRE_COUNT;
        this.noneBack = sql.expand(NONE_BACK) + REQUIRE_COUNT;
        this.deleteFrom = sql.expand("delete from {inbox}");
        this.ifOwned = sql.expand(IF_OWNED) + REQUIRE_COUNT;
        this.endOne = sql.expand(END_ONE);
    }

    private static String requireCount(String furtherColumns) {
        return " select case when count(*) = ? then 0 else ('" + MISS + " ' || count(*))::integer end" + furtherColumns
                + " from found where hit;";
    }

    @Override
    public boolean write(Settlement settlement) {
        boolean withRows = fit(settlement.inserted());
        boolean passed = new Trip(settlement, withRows).send();
        if (passed && !withRows) {
            inbox.insert(settlement.inserted());
        }
        return passed;
    }

    @Override
    public boolean canCommit(Settlement settlement) {
        return !settlement.hasReplays() && fit(settlement.inserted()) && fit(settlement.updated());
    }

    private static boolean fit(List<InboxRow> rows) {
        return RecordChunks.fitOneChunk(rows, InboxRow::envelope, InboxRow::failure);
    }

    @Override
    public boolean writeAndCommit(Settlement settlement, Consumer<Bulk> rest) {
        List<RowId> gone = settlement.fence().gone();
        if (settlement.fence().mode() != Fence.Mode.SHARE
                || settlement.deleted().size() > 1
                || gone.size() > 1
                || !settlement.isPlain()) {
            Trip trip = new Trip(settlement, true);
            if (!settlement.isPlain()) {
                rest.accept(new ArrayBulk(sql.collectedBy(trip::add)));
            }
            return trip.thenCommit().send();
        }
        Position position = settlement.positions().get(0);
        long id = partitionIds.of(position.partition());
        List<@Nullable Object> arguments = new ArrayList<>();
        Collections.addAll(
                arguments,
                id,
                id,
                settlement.deleted().get(0).seq(),
                id,
                gone.isEmpty() ? NO_ROW : gone.get(0).seq());
        addOwned(arguments, id, position, 1);
        return FenceWriter.passes(sql, endOne, arguments);
    }

    /** The arguments of {@link #IF_OWNED} and of the count behind it. */
    private static void addOwned(List<@Nullable Object> arguments, long id, Position position, int rows) {
        Collections.addAll(arguments, id, position.owner(), position.version());
        Collections.addAll(arguments, id, position.owner(), position.version(), rows);
    }

    /** The statements of one round trip. The fence comes first, so that a stale owner touches no row of its successor's. */
    private final class Trip {

        private final StringBuilder statements = new StringBuilder(1024);
        private final List<@Nullable Object> arguments = new ArrayList<>();
        private Sql runner = sql;
        private boolean byIndex;

        Trip(Settlement settlement, boolean withRows) {
            if (settlement.fence().mode() == Fence.Mode.SHARE) {
                share(settlement.positions().get(0), InboxTable.seqs(settlement.deleted()));
                requireGone(settlement.fence().gone());
                return;
            }
            advance(settlement.positions());
            requireGone(settlement.fence().gone());
            InboxTable.seqsByPartition(settlement.deleted()).forEach((partition, seqs) -> {
                if (serializable) {
                    readByIndex();
                }
                delete(partition, seqs);
                statements.append(';');
            });
            if (withRows && !settlement.inserted().isEmpty()) {
                statements
                        .append(ArrayBulk.insertion(
                                sql.expand("{inbox}"), inbox.insertedColumns(), settlement.inserted(), arguments))
                        .append(';');
            }
            if (serializable && !settlement.isPlain()) {
                readByIndex();
            }
        }

        private void advance(List<Position> positions) {
            if (positions.size() == 1 && !serializable) {
                statements.append(advanceOne);
                arguments.addAll(PositionTable.advanceArguments(partitionIds, positions.get(0)));
            } else {
                statements.append(advanceAll);
                arguments.add(positions.stream()
                        .mapToLong(position -> partitionIds.of(position.partition()))
                        .toArray());
                arguments.addAll(PositionTable.COLUMNS.arrays(positions));
            }
            arguments.add(positions.size());
        }

        private void share(Position position, List<Long> seqs) {
            long id = partitionIds.of(position.partition());
            byIndex = true;
            statements.append(SHARE_LOCK).append("with found as (");
            arguments.add(id);
            delete(position.partition(), seqs);
            statements.append(ifOwned);
            addOwned(arguments, id, position, seqs.size());
        }

        private void requireGone(List<RowId> gone) {
            InboxTable.seqsByPartition(gone).forEach((partition, seqs) -> {
                readByIndex();
                statements.append(noneBack);
                Collections.addAll(arguments, partitionIds.of(partition), seqs.toArray(Long[]::new), 0);
            });
        }

        private void delete(Partition partition, List<Long> seqs) {
            statements.append(deleteFrom);
            if (seqs.size() == 1) {
                statements.append(" where partition_id = ? and seq = ?");
                Collections.addAll(arguments, partitionIds.of(partition), seqs.get(0));
            } else {
                KeyMatch match = KeyMatch.of(runner, inbox.rowsOf(partition), seqs);
                runner = match.sql();
                statements.append(match.where());
                arguments.addAll(match.values());
            }
        }

        private void readByIndex() {
            if (!byIndex) {
                byIndex = true;
                statements.append("select " + BY_INDEX + " is null;");
            }
        }

        void add(String statement, @Nullable Object[] values, Sql.SetUp setUp) {
            statements.append(statement).append(';');
            Collections.addAll(arguments, values);
            runner = setUp.equals(Sql.SetUp.NONE) ? runner : runner.with(setUp);
        }

        Trip thenCommit() {
            statements.append(byIndex ? "select " + AS_EVER + "; commit" : "commit");
            return this;
        }

        boolean send() {
            return FenceWriter.passes(runner, statements.toString(), arguments);
        }
    }
}
