package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record in a lane's hands, from the moment that it joins a batch until it is settled. */
final class Message {

    private static final Comparator<InboxRow> WINNER =
            Comparator.comparingLong(InboxRow::winnerSeq).thenComparing(row -> Partition.of(row.envelope()));

    final Envelope envelope;
    final Partition partition;
    final long seq;
    final long receivedAt;
    final long deadLetterId;

    long dueAt;
    Attempts attempts = Attempts.NONE;

    @Nullable
    Failure failure;

    /** Whether it has an inbox row of its own; a stub that holds its key does not count. */
    boolean stored;

    /** Its place in the key order, if it has a row or a stub and was not superseded before this batch. */
    Inbox.@Nullable Entry entry;

    /** The earlier messages that share its fate. */
    List<Message> superseded = List.of();

    /** Whether it has superseded messages whose rows do not say so yet. */
    boolean regrouped;

    Decoded.@Nullable Item item;

    /** What the {@link Lookahead} made of it, until {@link Decoding} takes that. */
    Decoded.@Nullable Item decodedAhead;

    /** Whether the {@link Lookahead} has found that no message with its id was handled. */
    boolean idIsNew;

    /** Whether a call may have changed {@link #item}. */
    boolean itemUsed;

    /** Whether its replay is known to have been asked for although it is overtaken. */
    boolean includesOvertaken;

    /** Null while it has yet to run. */
    @Nullable
    Verdict verdict;

    private @Nullable Long key;
    private long keyHash;

    /** How often it has been retried in place in this batch, by the description of the rule. */
    private @Nullable Map<String, Integer> repeats;

    Message(Envelope envelope, Partition partition, long seq, long receivedAt, long deadLetterId) {
        this.envelope = envelope;
        this.partition = partition;
        this.seq = seq;
        this.receivedAt = receivedAt;
        this.dueAt = receivedAt;
        this.deadLetterId = deadLetterId;
    }

    /** Rebuilds the winners among {@code rows}, in sequence order, each with the rows that it superseded. */
    static List<Message> of(List<InboxRow> rows, boolean stored) {
        List<Message> winners = new ArrayList<>();
        for (List<InboxRow> group : groups(rows)) {
            Message winner = of(group.get(group.size() - 1), stored);
            if (group.size() > 1) {
                winner.superseded = group.subList(0, group.size() - 1).stream()
                        .map(row -> of(row, stored))
                        .toList();
            }
            winners.add(winner);
        }
        return winners;
    }

    /** Splits rows into the sets that share a fate, ordered by their winners, each of which comes last in its set. */
    static List<List<InboxRow>> groups(List<InboxRow> rows) {
        List<InboxRow> sorted = new ArrayList<>(rows);
        sorted.sort(WINNER.thenComparingLong(InboxRow::seq));
        List<List<InboxRow>> groups = new ArrayList<>(sorted.size());
        for (int from = 0, to = 1; to <= sorted.size(); to++) {
            if (to == sorted.size() || WINNER.compare(sorted.get(from), sorted.get(to)) != 0) {
                groups.add(List.copyOf(sorted.subList(from, to)));
                from = to;
            }
        }
        return groups;
    }

    private static Message of(InboxRow row, boolean stored) {
        Message message = new Message(
                row.envelope(), Partition.of(row.envelope()), row.seq(), row.receivedAt(), row.deadLetterId());
        message.dueAt = row.dueAt();
        message.attempts = row.attempts();
        message.failure = row.failure();
        message.stored = stored;
        return message;
    }

    /** Messages are equal only to themselves. This hash costs less than the one that the JVM would make for each. */
    @Override
    public int hashCode() {
        return Long.hashCode(seq);
    }

    RowId id() {
        return new RowId(partition, seq);
    }

    int repeats(String rule) {
        return repeats == null ? 0 : repeats.getOrDefault(rule, 0);
    }

    void repeat(String rule) {
        if (repeats == null) {
            repeats = new HashMap<>();
        }
        repeats.merge(rule, 1, Integer::sum);
    }

    /** The number of its next attempt. Failures that an outage excused count as one, and so does its dead letter. */
    int attempt() {
        int stored = Math.max(attempts.failures(), attempts.failed() ? 1 : 0);
        int inPlace = repeats == null
                ? 0
                : repeats.values().stream().mapToInt(Integer::intValue).sum();
        return 1 + stored + inPlace + (isReplay() ? 1 : 0);
    }

    boolean isReplay() {
        return deadLetterId != 0;
    }

    /** Whether Kafka is still the only place that holds it. */
    boolean isFresh() {
        return !stored && !isReplay();
    }

    /** Equal for the messages that must keep their order, and null for those that have none. */
    @Nullable
    Long key() {
        if (key == null && envelope.key() != null) {
            key = Inbox.key(partition, keyHash());
        }
        return key;
    }

    /** The {@link KeyHash} of its key, or 0 if it has none. */
    long keyHash() {
        byte[] bytes = keyHash == 0 ? envelope.key() : null;
        if (bytes != null) {
            keyHash = KeyHash.ofPresent(bytes);
        }
        return keyHash;
    }

    void orderBy(@Nullable Long otherKey) {
        key = otherKey;
    }

    /** The superseded messages and then this one. */
    List<Message> members() {
        if (superseded.isEmpty()) {
            return List.of(this);
        }
        List<Message> members = new ArrayList<>(superseded);
        members.add(this);
        return members;
    }

    @Nullable
    MessageId messageId() {
        return item == null ? null : item.messageId();
    }
}
