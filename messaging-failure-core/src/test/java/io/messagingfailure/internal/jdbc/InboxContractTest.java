package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InboxContractTest extends PortContract {

    @Test
    void rowsAreInsertedUpdatedDeletedAndReplaced() {
        settle(next().insert(waiting(1), waiting(2), waiting(3), failed(4)));
        InboxRow replacement = waiting(envelope(ORDERS, 3, null, bytes("other")));

        settle(next().delete(waiting(1), waiting(3)).insert(replacement).update(failed(2), waiting(4)));
        settle(next().update(waiting(envelope(ORDERS, 4, null, bytes("an update leaves the record")))));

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
        assertThat(store.failed(ORDERS, -1, 0, 1_000)).containsExactly(failed(2));
        assertThat(store.failed(ORDERS, 6, 10, 1_000)).isEmpty();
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
    void messageIdsAreRememberedExactly() {
        settle(next().remember("aB", "\0"));

        assertThat(store.seen(ids("aB", "Ab", "aB ", "\0", ""))).containsExactlyInAnyOrderElementsOf(ids("aB", "\0"));

        Settlement again = next().remember("new", "aB").build();
        assertThat(store.settle(again)).isEqualTo(Commit.FENCED);
        assertThat(store.settle(next().remember("new", "new").build())).isEqualTo(Commit.FENCED);
        assertThat(store.seen(ids("new"))).isEmpty();
    }

    @Test
    void failedKeysAreScannedOnceEachReplacedAndDeleted() {
        List<Long> hashes = new ArrayList<>(List.of(Long.MIN_VALUE));
        LongStream.range(0, FailedKeyTable.SCAN_PAGE).forEach(hashes::add);
        hashes.add(Long.MAX_VALUE);
        settle(next().insertKeys(hashes.stream()
                .map(hash -> new FailedKey(ORDERS, hash, 1, 2))
                .toList()));

        List<Long> scanned = new ArrayList<>();
        store.scanFailedKeys(new Partition("orders", 1), scanned::add);
        store.scanFailedKeys(ORDERS, scanned::add);
        assertThat(scanned).isEqualTo(hashes);
        assertThat(store.failedKeys(ORDERS, List.of(Long.MAX_VALUE, -1L, Long.MIN_VALUE)))
                .containsOnly(new FailedKey(ORDERS, Long.MIN_VALUE, 1, 2), new FailedKey(ORDERS, Long.MAX_VALUE, 1, 2));

        settle(next().deleteKeys(List.of(new FailedKey(ORDERS, 1, 0, 0)))
                .replaceKeys(List.of(new FailedKey(ORDERS, 2, 3, 4), new FailedKey(ORDERS, -1, 5, 6))));
        assertThat(store.failedKeys(ORDERS, List.of(1L, 2L, -1L)))
                .containsOnly(new FailedKey(ORDERS, 2, 3, 4), new FailedKey(ORDERS, -1, 5, 6));
        positions.overtakeAll(ORDERS);
        assertThat(store.failedKeys(ORDERS, List.of(2L, 3L))).isEmpty();
    }
}
