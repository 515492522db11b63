package io.messagingfailure.internal.batch;

import io.messagingfailure.internal.port.MessageId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the handler is called with next. No messages means that the batch is over.
 *
 * @param duplicates later copies of its messages, which are dropped if the call succeeds
 */
public record Plan(List<Message> messages, List<Message> duplicates) {

    /** Counts failures in a row, so that work stops where they begin to look like an outage. */
    public interface Streak {

        /** Takes in the next verdict, and returns whether nothing after it may run. */
        boolean endsWith(Message message, Verdict verdict);

        /** A message comes that is expected to succeed. */
        void interrupt();
    }

    /** Takes the next messages of the batch that may run together. It changes nothing. */
    public static Plan next(Batch batch, int callSize, Streak streak) {
        int limit = Math.min(callSize, batch.isolation.nextSize());
        List<Message> messages = new ArrayList<>(Math.min(limit, batch.open().size()));
        List<Message> duplicates = new ArrayList<>();
        KeyOrder passedOver = new KeyOrder();
        Set<MessageId> ids = new HashSet<>();
        boolean full = false;
        for (Message message : batch.open()) {
            if (message.verdict != null) {
                if (streak.endsWith(message, message.verdict)) {
                    break;
                }
            } else if (full || (!messages.isEmpty() && runsAlone(message))) {
                break;
            } else if (passedOver.blocks(message) || (!messages.isEmpty() && !sameGroup(messages.get(0), message))) {
                passedOver.blockBehind(message);
            } else if (message.hasIdIn(ids)) {
                duplicates.add(message);
            } else {
                messages.add(message);
                message.addIdsTo(ids);
                streak.interrupt();
                full = messages.size() == limit || runsAlone(message);
            }
        }
        return new Plan(messages, duplicates);
    }

    /** Whether settling only what is handled, with these verdicts, would let a message overtake an unfinished one of its key. */
    public boolean breaksKeyOrder(List<Message> handled, Map<Message, Verdict> verdicts, boolean holdKey) {
        if (handled.size() == messages.size()) {
            return false;
        }
        Set<Message> acknowledged = new HashSet<>(handled);
        List<Message> all = new ArrayList<>(messages);
        if (all.addAll(duplicates)) {
            all.sort(Comparator.comparingLong(message -> message.row.seq()));
        }
        KeyOrder order = new KeyOrder();
        Set<MessageId> ids = new HashSet<>();
        for (Message message : all) {
            if (!acknowledged.contains(message)) {
                Verdict verdict = verdicts.get(message);
                if (verdict == null ? !message.hasIdIn(ids) : KeyOrder.isUnfinished(verdict, holdKey)) {
                    order.blockBehind(message);
                }
            } else if (order.blocks(message)) {
                return true;
            } else {
                message.addIdsTo(ids);
            }
        }
        return false;
    }

    private static boolean runsAlone(Message message) {
        return message.row.attempts().alone() || message.item == null;
    }

    private static boolean sameGroup(Message a, Message b) {
        return a.item != null && b.item != null && Objects.equals(a.item.group(), b.item.group());
    }
}
