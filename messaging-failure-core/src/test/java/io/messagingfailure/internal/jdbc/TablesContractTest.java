package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.support.Suite;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** What only real tables show: locks, races, groups, and the rows that operators read. */
class TablesContractTest extends StoreContract {

    @Test
    void instancesThatCreateARowTogetherAgreeOnIt() throws Exception {
        Positions shared = otherInstance().positions("shop");
        Position initial = Position.initial(new Partition("orders", 1), 0);
        List<Callable<String>> creators = IntStream.range(0, 6)
                .<Callable<String>>mapToObj(
                        i -> () -> shared.createIfAbsent(new Positions.Row(initial, "t" + i, LogHistory.UNKNOWN))
                                .token())
                .toList();

        for (Future<String> token : threads.invokeAll(creators)) {
            assertThat(token.get()).isEqualTo(shared.read(initial.partition()).token());
        }
    }

    @Test
    @Tag(Suite.SLOW)
    void aClaimGivesUpOnALockedRowAndLeavesTheSessionAsItWas() throws Exception {
        String settings = switch (kind) {
            case H2 -> "select lock_timeout()";
            case POSTGRESQL ->
                "select current_setting('lock_timeout') || current_setting('idle_in_transaction_session_timeout')";
            case MARIADB, MYSQL_DRIVER ->
                "select concat(@@innodb_lock_wait_timeout"
                        + (kind.isMariaDbServer() ? ", @@idle_transaction_timeout)" : ")");
        };
        String untouched = outside.queryForObject(settings, String.class);
        Position claimed = successor(stored(), "next");

        try (var holder = database.dataSource().getConnection();
                var statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.executeUpdate("update messaging_position set crashes = 1");
            assertThat(positions.claim(claimed, LogHistory.UNKNOWN)).isFalse();
            holder.rollback();
        }
        settle(next());
        store.begin().rollback();

        assertThat(handlerSql.queryForObject(settings, String.class)).isEqualTo(untouched);
    }

    @Test
    void namesThatDifferInCaseOrTrailingSpaceAreDistinct() {
        List<String> groups = List.of("aB", "Ab", "aB ", "aB\uD83D\uDE00");
        for (String group : groups) {
            for (String topic : List.of("Orders", "orders")) {
                Partition partition = new Partition(topic, 0);
                Position position = claim(storage.positions(group), partition, "me");
                InboxRow row = waiting(envelope(partition, 1, null, bytes(group + topic)));
                Store ofGroup = storeOf(storage, group);

                assertThat(ofGroup.load(List.of(row.id()))).isEmpty();
                ofGroup.settle(
                        new Changes(successor(position, "me")).insert(row).build());
                assertThat(ofGroup.load(List.of(row.id()))).containsExactly(row);
            }
        }

        assertThat(overview(storage).handlers().get("importer").inbox()).isEqualTo(2L * groups.size());
    }

    @Test
    void timesDoNotDependOnTheZone() {
        TimeZone original = TimeZone.getDefault();
        try {
            TimeZone.setDefault(TimeZone.getTimeZone("Europe/London"));
            use(otherInstance());
            settle(next().insert(waiting(1), failed(2)));
            TimeZone.setDefault(TimeZone.getTimeZone("GMT+09:00"));

            assertThat(store.load(List.of(waiting(1).id(), failed(2).id())))
                    .containsExactlyInAnyOrder(waiting(1), failed(2));
        } finally {
            TimeZone.setDefault(original);
        }
    }

    @Test
    void twoInstancesForgetExpiredIdsInChunks() throws Exception {
        settle(next().remember(IntStream.range(0, 1_000).mapToObj(i -> "id" + i).toArray(String[]::new)));
        store = storage.store("shop", "importer", ofMinutes(1), ofHours(3));
        settle(next().remember("kept"));
        assertThat(storage.forgetMessageIds(100)).isZero();

        Callable<Integer> purge = () -> {
            DataSource source = database.dataSource();
            JdbcStorage later = JdbcStorage.open(
                    source, new DataSourceTransactionManager(source), DEFAULTS, Clock.offset(CLOCK, ofHours(2)));
            int total = 0;
            for (int chunk = later.forgetMessageIds(100); chunk > 0; chunk = later.forgetMessageIds(100)) {
                assertThat(chunk).isLessThanOrEqualTo(100);
                total += chunk;
            }
            return total;
        };
        List<Future<Integer>> totals = threads.invokeAll(List.of(purge, purge));

        assertThat(totals.get(0).get() + totals.get(1).get()).isEqualTo(1_000);
        assertThat(store.seen(ids("id1", "kept"))).containsExactlyElementsOf(ids("kept"));
    }

    @Test
    void aHandlerGetsItsControlRowOnFirstReading() {
        assertThat(storage.control("shop", "importer")).isEqualTo(Control.INITIAL);
        outside.update("update messaging_handler set paused = true, resumes = 1, releases = 2, revision = 3");

        assertThat(storage.control("shop", "importer")).isEqualTo(new Control(true, 1, 2, 3));
        assertThat(storage.control("shop", "Importer")).isEqualTo(Control.INITIAL);
        assertThat(storage.control("other", "importer")).isEqualTo(Control.INITIAL);
    }

    @Test
    void twoMoversStoreARowOnce() throws Exception {
        settle(next().insert(failed(1), waiting(2)));
        Store rival = storeOf(otherInstance(), "shop");
        List<InboxRow> rows = List.of(failed(1), failed(2));
        AtomicInteger intercepted = new AtomicInteger();
        Function<Store, Callable<Integer>> move = mover -> () -> mover.moveToDeadLetters(
                        rows,
                        letter -> {
                            intercepted.incrementAndGet();
                            LockSupport.parkNanos(200_000_000);
                            return letter;
                        },
                        true)
                .size();

        List<Future<Integer>> moved = threads.invokeAll(List.of(move.apply(store), move.apply(rival)));

        assertThat(moved.get(0).get() + moved.get(1).get()).isOne();
        assertThat(intercepted).hasValue(1);
        assertThat(count("messaging_dead_letter")).isOne();
        assertThat(scan()).extracting(InboxEntry::state).containsExactly(RowState.HELD, RowState.WAITING);
    }

    @Test
    void whileTheTableIsAwayOnlyTheMoveFails() {
        outside.execute("alter table messaging_dead_letter rename to away");

        assertThatThrownBy(() -> deadLetter(failed(1)))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("write dead letters", "SQL state 42", "table is missing")
                .hasMessageNotContaining(SECRET);
        Settlement healthy = next().build();
        assertThat(store.begin().commit(healthy)).isEqualTo(Commit.DONE);
        assertThat(overview(storage).handlers())
                .isEqualTo(Map.of("importer", new Overview.Entry(null, null, 1, Instant.ofEpochMilli(1), 1)));
        assertThat(overview(storage).deadLettersUnavailable()).contains("table is missing");

        outside.execute("alter table away rename to messaging_dead_letter");
        assertThat(store.moveToDeadLetters(List.of(failed(1)), letter -> letter, false))
                .hasSize(1);
    }

    @Test
    void groupsShareNoIdsAndNoReplays() {
        settle(next().remember("id"));
        deadLetter(failed(1));
        queueAll();

        assertThat(storeOf(storage, "other").seen(ids("id"))).isEmpty();
        assertThat(storeOf(storage, "other").queuedReplays(ORDERS, 9, 999)).isEmpty();
    }

    @Test
    void aStubIsNoWaitingMessageInTheOverview() {
        settle(next().insert(failed(1), waiting(4)));

        store.moveToDeadLetters(List.of(failed(1)), letter -> letter, true);

        assertThat(overview(storage).handlers())
                .isEqualTo(Map.of("importer", new Overview.Entry(null, 1L, 1, Instant.ofEpochMilli(1), 2)));
    }

    @Test
    void fiftyFailedReplaysLeaveAHistory() {
        long id = deadLetter(failed(waiting(7), 7, failure("0"))).get(0).id();

        for (int i = 1; i <= 50; i++) {
            queue(handlerSql, "1 = 1");
            InboxRow replay = failed(store.queuedReplays(ORDERS, 1, 1).get(0), 7, failure("" + i));
            settle(next().insert(replay).take(id));
            store.moveToDeadLetters(List.of(replay), letter -> letter, false);
        }

        assertThat(outside.queryForList(
                        "select concat(replays, exception_message) from messaging_dead_letter", String.class))
                .containsExactly("5050");
        assertThat(count("messaging_replay")).isZero();
        assertThat(outside.queryForList(
                        "select exception_message from messaging_history where dead_letter_id = ? order by id",
                        String.class,
                        id))
                .isEqualTo(IntStream.range(0, 50).mapToObj(Integer::toString).toList());
    }
}
