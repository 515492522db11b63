package io.messagingfailure.internal.batch;

import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record in a lane's hands, from the moment that it joins a batch until it is settled. Only its batch changes it. */
public final class Message {

    /** The message as it joined the batch. One from Kafka has no such row in the store yet. */
    public final InboxRow row;

    public final Partition partition;

    boolean stored;
    List<Message> superseded = List.of();
    boolean regrouped;
    Decoded.@Nullable Item item;

    /** Whether a call may have changed {@link #item}. */
    boolean itemUsed;

    @Nullable
    Verdict verdict;

    /** For each retry in place so far, the description of the rule that asked for it. */
    List<String> repeats = List.of();

    private @Nullable Long key;
    private long keyHash;

    /** @param key what {@link #key()} gives, or null to have it worked out when it is needed */
    public Message(InboxRow row, Partition partition, boolean stored, @Nullable Long key) {
        this.row = row;
        this.partition = partition;
        this.stored = stored;
        this.key = key;
    }

    /** Rebuilds the winners among {@code rows}, in sequence order, each with the rows that it superseded. */
    public static List<Message> of(List<InboxRow> rows, boolean stored, Function<InboxRow, @Nullable Long> key) {
        List<Message> winners = new ArrayList<>();
        for (List<InboxRow> group : InboxRow.byWinner(rows)) {
            InboxRow last = group.get(group.size() - 1);
            Message winner = new Message(last, Partition.of(last.envelope()), stored, key.apply(last));
            winner.superseded = group.size() == 1
                    ? List.of()
                    : group.subList(0, group.size() - 1).stream()
                            .map(row -> new Message(row, winner.partition, stored, null))
                            .toList();
            winners.add(winner);
        }
        return winners;
    }

    /** Messages are equal only to themselves. This hash costs less than the one that the JVM would make for each. */
    @Override
    public int hashCode() {
        return Long.hashCode(row.seq());
    }

    /** Whether it has an inbox row of its own; a stub that holds its key does not count. */
    public boolean isStored() {
        return stored;
    }

    public boolean isReplay() {
        return row.deadLetterId() != 0;
    }

    /** Whether Kafka is still the only place that holds it. */
    public boolean isFresh() {
        return !stored && !isReplay();
    }

    /** Whether it has superseded messages whose rows do not say so yet. */
    public boolean isRegrouped() {
        return regrouped;
    }

    /** Whether it has no verdict yet, and so may run. */
    public boolean isUndecided() {
        return verdict == null;
    }

    public Decoded.@Nullable Item item() {
        return item;
    }

    /** Whether it has an item that no call can have changed. */
    public boolean isDecoded() {
        return item != null && !itemUsed;
    }

    public int repeats(String rule) {
        return Collections.frequency(repeats, rule);
    }

    /** The number of its next attempt. Failures that an outage excused count as one, and so does its dead letter. */
    public int attempt() {
        Attempts attempts = row.attempts();
        return 1 + Math.max(attempts.failures(), attempts.failed() ? 1 : 0) + repeats.size() + (isReplay() ? 1 : 0);
    }

    /** Equal for the messages that must keep their order, and null for those that have none. */
    public @Nullable Long key() {
        if (key == null && row.envelope().key() != null) {
            key = KeyOrder.key(partition, keyHash());
        }
        return key;
    }

    /** The {@link KeyHash} of its key, or 0 if it has none. */
    public long keyHash() {
        byte[] bytes = keyHash == 0 ? row.envelope().key() : null;
        if (bytes != null) {
            keyHash = KeyHash.ofPresent(bytes);
        }
        return keyHash;
    }

    /** The earlier messages that share its fate, and then this one. */
    public List<Message> members() {
        return superseded.isEmpty()
                ? List.of(this)
                : Stream.concat(superseded.stream(), Stream.of(this)).toList();
    }

    /** How many messages it stands for. */
    public int size() {
        return 1 + superseded.size();
    }

    /** About how much memory it takes, with the messages that it stands for. */
    public long weight() {
        long weight = LaneSettings.weight(row.envelope().size());
        for (Message loser : superseded) {
            weight += loser.weight();
        }
        return weight;
    }

    boolean hasIdIn(Set<MessageId> ids) {
        return !ids.isEmpty() && item != null && ids.contains(item.messageId());
    }

    /** Adds its id for deduplication, and those of the messages that it superseded. */
    public void addIdsTo(Set<MessageId> ids) {
        if (item != null && item.messageId() != null) {
            ids.add(item.messageId());
        }
        if (!superseded.isEmpty()) {
            superseded.forEach(loser -> loser.addIdsTo(ids));
        }
    }
}
