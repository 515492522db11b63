package io.messagingfailure.internal.intake;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.KeyOrder;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes batches: of records from Kafka, of inbox rows, and of dead letters that are queued for replay. */
public record Intake(LaneContext context, Claims claims, InboxIndex inbox) {

    /** How many records the next batch from Kafka may have, so that the inbox stays within its limit. */
    public int room() {
        return Math.min(context.settings().batchSize(), context.settings().maxPending() - inbox.pending());
    }

    public @Nullable Batch fromKafka(int maxRecords, Batch.Purpose purpose) {
        List<Envelope> records = maxRecords <= 0
                ? List.of()
                : context.source().take(maxRecords, context.settings().batchBytes());
        List<Message> messages = new ArrayList<>(records.size());
        long now = context.now();
        Partition partition = null;
        for (Envelope record : records) {
            if (partition == null
                    || partition.number() != record.partition()
                    || !partition.topic().equals(record.topic())) {
                partition = Partition.of(record);
            }
            long seq = claims.takeSeq();
            InboxRow row = new InboxRow(record, seq, seq, RowState.WAITING, now, now, Attempts.NONE, null, 0);
            messages.add(new Message(row, partition, false, null));
        }
        return messages.isEmpty() ? null : behindTheInbox(messages, purpose, Set.of());
    }

    Batch replays(List<InboxRow> rows) {
        List<Message> messages = Message.of(rows, false, row -> {
            Long key =
                    KeyOrder.key(row.id().partition(), KeyHash.of(row.envelope().key()));
            return context.settings().holdKey() ? key : inbox.replayKey(key, row.seq());
        });
        messages.forEach(replay -> inbox.setTaken(replay, true));
        Set<RowId> stubs = rows.stream().map(InboxRow::id).collect(Collectors.toSet());
        return behindTheInbox(messages, Batch.Purpose.WORK, stubs);
    }

    private Batch behindTheInbox(List<Message> messages, Batch.Purpose purpose, Set<RowId> ownRows) {
        Batch batch = new Batch(messages, purpose, context.settings().holdKey());
        batch.decide(message -> inbox.hasRowAhead(message, ownRows), Verdict.WAIT);
        return batch;
    }

    @Nullable
    Batch probe(Optional<Entry> choice, Batch.Purpose purpose) {
        choice.ifPresent(entry -> entry.probedAt = context.now());
        return choice.map(entry -> load(List.of(entry), purpose)).orElse(null);
    }

    /** One group of the rows with the fewest strikes, so that kills during an outage fall on ever new messages. */
    static List<Entry> leastSuspect(List<Entry> entries, int batchSize) {
        int strikes = entries.stream()
                .mapToInt(entry -> entry.attempts.strikes())
                .min()
                .orElse(0);
        return entries.stream()
                .filter(entry -> entry.attempts.strikes() == strikes)
                .limit(Quarantine.groupSize(strikes, batchSize))
                .toList();
    }

    /** Whether the batch is well short of its limits. */
    boolean hasRoom(Batch batch) {
        long bytes = batch.open().stream()
                .mapToLong(message -> message.row.envelope().size())
                .sum();
        return batch.open().size() < context.settings().batchSize()
                && 2 * bytes < context.settings().batchBytes();
    }

    /** @param entries first rows of keys, and rows that follow those */
    Batch load(List<Entry> entries, Batch.Purpose purpose) {
        List<RowId> ids = new ArrayList<>();
        for (Entry entry : entries) {
            ids.add(new RowId(entry.partition, entry.seq));
            Arrays.stream(entry.superseded).forEach(seq -> ids.add(new RowId(entry.partition, seq)));
        }
        List<InboxRow> rows = context.store().load(ids);
        boolean asIndexed = rows.size() == ids.size()
                && rows.stream().allMatch(row -> row.state() == RowState.WAITING && winnerOf(row) != null);
        List<Message> messages =
                asIndexed ? Message.of(rows, true, row -> requireNonNull(winnerOf(row)).key) : List.of();
        if (messages.size() != entries.size()) {
            throw new LostException(
                    "finds that another owner has changed its inbox rows",
                    ids.stream().map(RowId::partition).distinct().toList());
        }
        messages.forEach(message -> inbox.setTaken(message, true));
        // Rows that failed alone go first, so that they do not split the others.
        messages.sort(Comparator.comparing(message -> !message.row.attempts().alone()));
        return new Batch(messages, purpose, context.settings().holdKey());
    }

    private @Nullable Entry winnerOf(InboxRow row) {
        return inbox.of(row.id().partition()).get(row.winnerSeq());
    }
}
