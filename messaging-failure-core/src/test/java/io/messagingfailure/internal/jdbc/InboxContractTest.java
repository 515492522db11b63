package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import java.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

class InboxContractTest extends StoreContract {

    @Test
    void rowsAreInsertedUpdatedDeletedAndReplaced() {
        settle(next().insert(waiting(1), waiting(2), waiting(3), failed(4)));
        InboxRow replacement = waiting(envelope(ORDERS, 3, null, bytes("other")));

        settle(next().delete(waiting(1), waiting(3)).insert(replacement).update(failed(2), waiting(4)));

        assertThat(store.load(LongStream.range(0, 6)
                        .mapToObj(seq -> new RowId(ORDERS, seq))
                        .toList()))
                .containsExactlyInAnyOrder(failed(2), replacement, waiting(4));
        assertThat(scan())
                .containsExactly(
                        failed(2).entry(), replacement.entry(), waiting(4).entry());
    }

    @Test
    void thousandsOfRowsAreScannedInOrderLoadedAndDeleted() {
        InboxRow[] rows =
                LongStream.range(0, 5_100).mapToObj(seq -> waiting(5_099 - seq)).toArray(InboxRow[]::new);
        settle(next().insert(rows));

        assertThat(scan().stream().map(InboxEntry::seq).toList())
                .isEqualTo(LongStream.range(0, 5_100).boxed().toList());
        assertThat(store.load(Stream.of(rows).map(InboxRow::id).toList())).hasSize(5_100);
        settle(next().delete(rows));
        assertThat(scan()).isEmpty();
    }

    @Test
    void failedRowsComeAsWinnersWithAllThatTheySuperseded() {
        InboxRow superseded = failed(waiting(1), 5, FAILURE);
        settle(next().insert(superseded, failed(2), waiting(3), failed(5), failed(6)));
        int size = envelope(2).size();

        assertThat(store.failed(ORDERS, -1, 10, 1_000)).containsExactly(superseded, failed(2), failed(5), failed(6));
        assertThat(store.failed(ORDERS, 2, 1, 1_000)).containsExactly(superseded, failed(5));
        assertThat(store.failed(ORDERS, -1, 10, 2L * size)).containsExactly(failed(2));
        assertThat(store.failed(ORDERS, 2, 10, 0)).containsExactly(superseded, failed(5));
        assertThat(store.failed(ORDERS, 6, 10, 1_000)).isEmpty();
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
    void largeRecordsAreStoredWhole() {
        Random random = new Random(1);
        InboxRow[] rows = new InboxRow[100];
        for (int i = 0; i < rows.length; i++) {
            byte[] value = new byte[i == 50 ? 5 << 20 : 200 << 10];
            random.nextBytes(value);
            rows[i] = failed(waiting(envelope(ORDERS, i, null, value)));
        }

        deadLetter(rows);
        queueAll();

        assertThat(store.queuedReplays(ORDERS, 100, Long.MAX_VALUE).stream()
                        .map(InboxRow::envelope)
                        .toList())
                .isEqualTo(Stream.of(rows).map(InboxRow::envelope).toList());
    }

    @Test
    void messageIdsAreRememberedExactlyAndPerGroup() {
        settle(next().remember("aB", "\0"));

        assertThat(store.seen(ids("aB", "Ab", "aB ", "\0", ""))).containsExactlyInAnyOrderElementsOf(ids("aB", "\0"));
        assertThat(storeOf(storage, "other").seen(ids("aB"))).isEmpty();
        Settlement again = next().remember("new", "aB").build();
        assertThat(store.settle(again)).isEqualTo(Commit.FENCED);
        assertThat(store.seen(ids("new"))).isEmpty();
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
}
