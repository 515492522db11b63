package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Rows and settlements for the tests of a store. */
abstract class StoreFixture {

    static final Instant NOW = Instant.parse("2026-03-29T01:30:00Z");
    static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
    static final Partition ORDERS = new Partition("orders", 0);
    static final Failure FAILURE = failure("boom");
    static final String SECRET = "s3cret-payload";

    Store store;
    Positions positions;

    static Positions.Row firstRow(Partition partition) {
        return new Positions.Row(Position.initial(partition, 0), "token", LogHistory.UNKNOWN);
    }

    static Position successor(Position position, String owner) {
        return new Position(
                position.partition(),
                owner,
                position.version() + 1,
                position.offset() + 1,
                position.nextSeq(),
                position.guard(),
                position.crashes());
    }

    static Position claim(Positions positions, Partition partition, String owner) {
        Position claimed =
                successor(positions.createIfAbsent(firstRow(partition)).position(), owner);
        assertThat(positions.claim(claimed, LogHistory.UNKNOWN)).isTrue();
        return claimed;
    }

    Position stored() {
        return positions.read(ORDERS).position();
    }

    /** Changes that end with the next position of {@link #ORDERS}. */
    Changes next() {
        return new Changes(successor(stored(), "me"));
    }

    /** The changes of a worker that has handled these rows. */
    Changes ended(InboxRow... rows) {
        return new Changes(stored()).delete(rows).shared();
    }

    void settle(Changes changes) {
        assertThat(store.settle(changes.build())).isEqualTo(Commit.DONE);
    }

    List<InboxEntry> scan() {
        List<InboxEntry> entries = new ArrayList<>();
        store.scan(ORDERS, entries::add);
        return entries;
    }

    List<DeadLetter> deadLetter(InboxRow... rows) {
        settle(next().insert(rows));
        return store.moveToDeadLetters(List.of(rows), letter -> letter, false);
    }

    static List<MessageId> ids(String... texts) {
        return Arrays.stream(texts).map(MessageId::of).toList();
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static Failure failure(String message) {
        return new Failure(NOW, "a.Wrapper", message, "a.Root", "a.Importer.handle", "trace of " + message);
    }

    static Envelope envelope(Partition partition, long offset, byte[] key, byte[] value, Header... headers) {
        return new Envelope(partition.topic(), partition.number(), offset, 1_000, false, key, value, List.of(headers));
    }

    static Envelope envelope(long offset) {
        return envelope(ORDERS, offset, bytes("key" + offset), bytes(SECRET));
    }

    static InboxRow waiting(Envelope envelope) {
        long seq = envelope.offset();
        return new InboxRow(envelope, seq, seq, RowState.WAITING, 1, NOW.toEpochMilli(), Attempts.NONE, null, 0);
    }

    static InboxRow waiting(long seq) {
        return waiting(envelope(seq));
    }

    static InboxRow failed(InboxRow row, long winnerSeq, Failure failure) {
        Attempts attempts = new Attempts(4, 3, 2, 1L << 40, 1, true, false, true, Attempts.Standing.HELD);
        return new InboxRow(
                row.envelope(),
                row.seq(),
                winnerSeq,
                RowState.FAILED,
                row.receivedAt(),
                7,
                attempts,
                failure,
                row.deadLetterId());
    }

    static InboxRow failed(InboxRow row) {
        return failed(row, row.seq(), FAILURE);
    }

    static InboxRow failed(long seq) {
        return failed(waiting(seq));
    }

    /** Builds a settlement. */
    static final class Changes {
        private final Settlement settlement;
        private Fence fence = Fence.ADVANCE;

        Changes(Position... positions) {
            settlement = new Settlement(
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new FailedKey.Changes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>()),
                    new ArrayList<>(),
                    List.of(positions),
                    Fence.ADVANCE);
        }

        Changes delete(InboxRow... rows) {
            Stream.of(rows).map(InboxRow::id).forEach(settlement.deleted()::add);
            return this;
        }

        Changes insert(InboxRow... rows) {
            Collections.addAll(settlement.inserted(), rows);
            return this;
        }

        Changes update(InboxRow... rows) {
            Collections.addAll(settlement.updated(), rows);
            return this;
        }

        Changes take(long deadLetterId) {
            settlement.replaysTaken().add(deadLetterId);
            return this;
        }

        Changes done(long deadLetterId, boolean taken) {
            settlement.replaysDone().add(new Settlement.ReplayDone(deadLetterId, taken));
            return this;
        }

        Changes skip(long deadLetterId, boolean taken) {
            settlement.replaysSkipped().add(new Settlement.ReplayDone(deadLetterId, taken));
            return this;
        }

        Changes insertKeys(List<FailedKey> rows) {
            settlement.failedKeys().inserted().addAll(rows);
            return this;
        }

        Changes replaceKeys(List<FailedKey> rows) {
            settlement.failedKeys().replaced().addAll(rows);
            return this;
        }

        Changes deleteKeys(List<FailedKey> rows) {
            settlement.failedKeys().deleted().addAll(rows);
            return this;
        }

        Changes remember(String... ids) {
            settlement.messageIds().addAll(ids(ids));
            return this;
        }

        Changes shared() {
            fence = new Fence(Fence.Mode.SHARE, fence.gone());
            return this;
        }

        Changes gone(LongStream seqs) {
            fence = new Fence(
                    fence.mode(), seqs.mapToObj(seq -> new RowId(ORDERS, seq)).toList());
            return this;
        }

        Settlement build() {
            Settlement s = settlement;
            return new Settlement(
                    s.deleted(),
                    s.inserted(),
                    s.updated(),
                    s.replaysTaken(),
                    s.replaysDone(),
                    s.replaysSkipped(),
                    s.failedKeys(),
                    s.messageIds(),
                    s.positions(),
                    fence);
        }
    }
}
