package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes batches: of records from Kafka, of inbox rows, and of dead letters that are queued for replay. */
final class Intake {

    /** Rows that failed alone go first, so that they do not split the others. Struck rows go last. */
    private static final Comparator<Message> RUNNING_ORDER = Comparator.comparingInt(
            message -> message.attempts.strikes() > 0 ? message.attempts.strikes() : message.attempts.alone() ? -1 : 0);

    private final LaneContext context;
    private final Claims claims;
    private final Inbox inbox;
    private final Quarantine quarantine;
    private final Settler settler;
    private final Lookahead lookahead;

    Intake(
            LaneContext context,
            Claims claims,
            Inbox inbox,
            Quarantine quarantine,
            Settler settler,
            Lookahead lookahead) {
        this.context = context;
        this.claims = claims;
        this.inbox = inbox;
        this.quarantine = quarantine;
        this.settler = settler;
        this.lookahead = lookahead;
    }

    /** How many records the next batch from Kafka may have, so that the inbox stays within its limit. */
    int room() {
        return Math.min(context.settings().batchSize(), context.settings().maxPending() - inbox.pending());
    }

    @Nullable
    Batch fresh() {
        List<Message> messages = take(room());
        lookahead.handOver(messages);
        return messages.isEmpty() ? null : start(messages, context.settings().inboxAlways());
    }

    /** Moves records from Kafka to the inbox untried, and returns whether there were any. */
    boolean park(int maxRecords) {
        List<Message> messages = take(maxRecords);
        if (messages.isEmpty()) {
            return false;
        }
        settler.finish(new Batch(messages, Batch.Purpose.WORK, false));
        return true;
    }

    private List<Message> take(int maxRecords) {
        if (maxRecords <= 0) {
            return List.of();
        }
        List<Envelope> records =
                context.source().take(maxRecords, context.settings().batchBytes());
        List<Message> messages = new ArrayList<>(records.size());
        long now = context.now();
        Partition partition = null;
        for (Envelope record : records) {
            if (partition == null
                    || partition.number() != record.partition()
                    || !partition.topic().equals(record.topic())) {
                partition = Partition.of(record);
            }
            messages.add(new Message(record, partition, claims.takeSeq(), now, 0));
        }
        return messages;
    }

    Batch replays(List<InboxRow> rows) {
        List<Message> messages = Message.of(rows, false);
        for (Message message : messages) {
            if (!context.settings().holdKey()) {
                message.orderBy(inbox.replayKey(message.key(), message.seq));
            }
            message.entry = inbox.holdOf(message);
            if (message.entry != null) {
                inbox.take(message.entry);
            }
        }
        return start(messages, false);
    }

    /** Takes the replays out of a batch, untried, until {@code time}. Those with no row simply stay queued. */
    void deferReplays(Batch batch, long time) {
        List<Message> replays = batch.open.stream().filter(Message::isReplay).toList();
        if (replays.stream().anyMatch(message -> message.stored)) {
            settler.postpone(replays, time);
        } else {
            replays.stream()
                    .flatMap(replay -> replay.members().stream())
                    .map(member -> member.entry)
                    .filter(Objects::nonNull)
                    .forEach(inbox::putBack);
        }
        batch.open = new ArrayList<>(
                batch.open.stream().filter(message -> !message.isReplay()).toList());
    }

    private Batch start(List<Message> messages, boolean storeFirst) {
        boolean careful = quarantine.needsCare(messages);
        if (storeFirst || careful) {
            settler.keep(messages);
        }
        return new Batch(messages, Batch.Purpose.WORK, careful);
    }

    Batch load(List<Inbox.Entry> entries, Batch.Purpose purpose) {
        Map<RowId, Inbox.Entry> wanted = new HashMap<>();
        List<InboxRow> rows = new ArrayList<>(entries.size());
        List<RowId> toRead = new ArrayList<>();
        int expected = 0;
        inbox.recent.advanceTo(context.now());
        for (Inbox.Entry entry : entries) {
            RowId id = new RowId(entry.partition, entry.seq);
            wanted.put(id, entry);
            expected += entry.rows();
            List<InboxRow> recent = inbox.recent.take(entry);
            if (recent != null) {
                rows.addAll(recent);
            } else {
                toRead.add(id);
                Arrays.stream(entry.superseded).forEach(seq -> toRead.add(new RowId(entry.partition, seq)));
            }
        }
        if (!toRead.isEmpty()) {
            rows.addAll(context.store().load(toRead));
        }
        if (rows.size() != expected
                || !rows.stream()
                        .allMatch(row -> row.state() == RowState.WAITING
                                && wanted.containsKey(new RowId(row.id().partition(), row.winnerSeq())))) {
            throw new Settler.Lost(
                    "finds that another owner has changed its inbox rows",
                    entries.stream().map(entry -> entry.partition).distinct().toList());
        }
        List<Message> messages = Message.of(rows, true);
        for (Message message : messages) {
            message.entry = requireNonNull(wanted.get(message.id()));
            message.orderBy(message.entry.key);
            inbox.take(message.entry);
        }
        messages.sort(RUNNING_ORDER);
        return new Batch(messages, purpose, quarantine.needsCare(messages));
    }
}
