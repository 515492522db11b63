package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A message with all that the inbox knows of it. Within a group, its partition and {@code seq} identify it.
 *
 * @param seq its number by arrival, which it keeps as a dead letter and through replay
 * @param winnerSeq the {@code seq} of the row of the same partition that superseded it and whose fate it shares; its
 *     own if there is none
 * @param receivedAt when it came from Kafka, or its replay began, in epoch milliseconds
 * @param dueAt when it may run, in epoch milliseconds
 * @param failure its last failure; a row that has {@link RowState#FAILED} always has one
 * @param deadLetterId the dead letter that it is a replay of, or 0
 */
public record InboxRow(
        Envelope envelope,
        long seq,
        long winnerSeq,
        RowState state,
        long receivedAt,
        long dueAt,
        Attempts attempts,
        @Nullable Failure failure,
        long deadLetterId) {

    public RowId id() {
        return new RowId(Partition.of(envelope), seq);
    }

    public InboxEntry entry() {
        return new InboxEntry(
                seq, winnerSeq, KeyHash.of(envelope.key()), envelope.size(), state, dueAt, attempts, deadLetterId != 0);
    }

    /** What takes this row's place while its dead letter holds the key. */
    public InboxRow stub() {
        Envelope keyOnly = envelope.withValue(null).withHeaders(List.of());
        return new InboxRow(keyOnly, seq, seq, RowState.HELD, receivedAt, dueAt, attempts, null, 0);
    }

    /** The same message, further on its way. */
    public InboxRow with(long winner, RowState newState, long due, Attempts tried, @Nullable Failure lastFailure) {
        return new InboxRow(envelope, seq, winner, newState, receivedAt, due, tried, lastFailure, deadLetterId);
    }

    /** Splits rows into the sets that share a fate, ordered by their winners, each of which comes last in its set. */
    public static List<List<InboxRow>> byWinner(List<InboxRow> rows) {
        Map<RowId, List<InboxRow>> sets =
                new TreeMap<>(Comparator.comparingLong(RowId::seq).thenComparing(RowId::partition));
        for (InboxRow row : rows) {
            sets.computeIfAbsent(new RowId(row.id().partition(), row.winnerSeq), id -> new ArrayList<>(1))
                    .add(row);
        }
        sets.values().forEach(set -> set.sort(Comparator.comparingLong(InboxRow::seq)));
        return List.copyOf(sets.values());
    }
}
