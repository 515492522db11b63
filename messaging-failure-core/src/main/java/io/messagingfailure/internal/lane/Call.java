package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.MessageId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the handler is called with next.
 *
 * @param duplicates later copies of its messages, which are dropped if the call succeeds
 */
record Call(List<Message> messages, List<Message> duplicates) {

    /**
     * Takes the next messages of the batch that may run together, and makes those that a key holds back wait. It
     * goes no further than failures that complete the outage guard's streak. No messages means that the batch is over.
     */
    static Call plan(Batch batch, Inbox inbox, OutageGuard guard, LaneSettings settings) {
        int limit = batch.careful ? 1 : Math.min(settings.callSize(), batch.isolation.nextSize());
        List<Message> messages = new ArrayList<>(Math.min(limit, batch.open.size()));
        List<Message> duplicates = new ArrayList<>();
        Set<Long> held = new HashSet<>();
        Set<Long> passedOver = new HashSet<>();
        Set<MessageId> ids = new HashSet<>();
        int streak = guard.streak();
        boolean full = false;
        for (Message message : batch.open) {
            if (inbox.blocks(message)) {
                addKey(held, message);
            }
            if (message.verdict == null && hasKeyIn(held, message)) {
                message.verdict = Verdict.WAIT;
            }
            if (message.verdict == null && Deduplication.isSeen(message, batch.seenIds)) {
                message.verdict = Verdict.DUPLICATE;
            }
            if (message.verdict != null) {
                if (Verdict.holdsKey(message.verdict, settings.holdKey())) {
                    addKey(held, message);
                }
                if (guard.joins(message) && guard.suspendsAt(++streak)) {
                    break;
                }
            } else if (full || (!messages.isEmpty() && runsAlone(message))) {
                break;
            } else if (hasKeyIn(passedOver, message) || (!messages.isEmpty() && !sameGroup(messages.get(0), message))) {
                addKey(passedOver, message);
            } else if (Deduplication.isSeen(message, ids)) {
                duplicates.add(message);
            } else {
                messages.add(message);
                Deduplication.addIds(message, ids);
                streak = 0;
                full = messages.size() == limit || runsAlone(message);
            }
        }
        return new Call(messages, duplicates);
    }

    /**
     * Whether settling only some of the messages would let one overtake an unfinished message of its key.
     *
     * @param acknowledged in the order of the call
     */
    boolean breaksKeyOrder(List<Message> acknowledged, boolean holdKey) {
        Set<Message> others = new HashSet<>(duplicates);
        int next = 0;
        for (Message message : messages) {
            if (next < acknowledged.size() && message.equals(acknowledged.get(next))) {
                next++;
            } else {
                others.add(message);
            }
        }
        Set<Long> held = new HashSet<>();
        List<Message> all = new ArrayList<>(messages);
        if (!duplicates.isEmpty()) {
            all.addAll(duplicates);
            all.sort(Comparator.comparingLong(message -> message.seq));
        }
        Set<MessageId> ids = new HashSet<>();
        for (Message message : all) {
            if (!others.contains(message)) {
                if (hasKeyIn(held, message)) {
                    return true;
                }
                Deduplication.addIds(message, ids);
            } else if (message.verdict == null
                    ? !Deduplication.isSeen(message, ids)
                    : Verdict.holdsKey(message.verdict, holdKey)) {
                addKey(held, message);
            }
        }
        return false;
    }

    @Nullable
    String group() {
        return requireNonNull(messages.get(0).item).group();
    }

    private static boolean runsAlone(Message message) {
        return message.attempts.alone() || message.item == null;
    }

    private static boolean sameGroup(Message a, Message b) {
        return Objects.equals(
                requireNonNull(a.item).group(), requireNonNull(b.item).group());
    }

    private static boolean hasKeyIn(Set<Long> keys, Message message) {
        return !keys.isEmpty() && keys.contains(message.key());
    }

    private static void addKey(Set<Long> keys, Message message) {
        Long key = message.key();
        if (key != null) {
            keys.add(key);
        }
    }
}
