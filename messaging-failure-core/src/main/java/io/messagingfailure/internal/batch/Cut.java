package io.messagingfailure.internal.batch;

import io.messagingfailure.internal.port.MessageId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The part of a batch that one settlement ends.
 *
 * @param settled in the order of the batch
 * @param rest what stays open
 * @param messageIds the ids to remember for deduplication
 */
public record Cut(List<Verdict.On> settled, List<Message> rest, Set<MessageId> messageIds) {

    public static Cut nothingOf(Batch batch) {
        return new Cut(List.of(), batch.open(), Set.of());
    }

    /** The messages that meet the condition. One that has no verdict waits in the inbox. */
    public static Cut of(Batch batch, Predicate<Message> condition) {
        List<Verdict.On> settled = batch.open().stream()
                .filter(condition)
                .map(message -> new Verdict.On(message, Objects.requireNonNullElse(message.verdict, Verdict.WAIT)))
                .toList();
        return new Cut(settled, batch.open().stream().filter(condition.negate()).toList(), Set.of());
    }

    /** The messages that have a verdict. */
    public static Cut decided(Batch batch) {
        return where(batch, (message, verdict) -> true);
    }

    /** The messages that have a verdict, and meet the condition. */
    public static Cut where(Batch batch, BiPredicate<Message, Verdict> condition) {
        Cut cut = new Cut(new ArrayList<>(), new ArrayList<>(), Set.of());
        for (Message message : batch.open()) {
            if (message.verdict != null && condition.test(message, message.verdict)) {
                cut.settled.add(new Verdict.On(message, message.verdict));
            } else {
                cut.rest.add(message);
            }
        }
        return cut;
    }

    /** The messages that a call handled and their copies, and no verdict from before it. */
    public static Cut handled(Batch batch, Plan plan, List<Message> handled) {
        Cut all = after(batch, plan, handled, Map.of());
        if (all.settled.size() == handled.size()) {
            return all;
        }
        List<Verdict.On> own =
                all.settled.stream().filter(on -> on.message().verdict == null).toList();
        Set<Message> ended = own.stream().map(Verdict.On::message).collect(Collectors.toSet());
        return new Cut(
                own,
                batch.open().stream()
                        .filter(message -> !ended.contains(message))
                        .toList(),
                all.messageIds);
    }

    /**
     * The messages that a call handled, and every verdict up to them. Doubtful failures after them stay open, since
     * only the next call can show whether those are the start of an outage.
     *
     * @param named the verdicts on the messages that the same call named as failed
     */
    public static Cut after(Batch batch, Plan plan, List<Message> handled, Map<Message, Verdict> named) {
        Set<MessageId> ids = new LinkedHashSet<>();
        handled.forEach(message -> message.addIdsTo(ids));
        Set<Message> copies = new HashSet<>(plan.duplicates());
        copies.removeIf(copy -> !copy.hasIdIn(ids));
        ids.removeAll(batch.seenIds);
        Cut cut = new Cut(new ArrayList<>(handled.size()), new ArrayList<>(), ids);
        int next = 0;
        boolean ended = false;
        for (Message message : batch.open()) {
            Verdict verdict = message.verdict != null || named.isEmpty() ? message.verdict : named.get(message);
            if (next < handled.size() && message.equals(handled.get(next))) {
                verdict = Verdict.HANDLED;
                next++;
            } else if (!copies.isEmpty() && copies.remove(message)) {
                verdict = Verdict.DUPLICATE;
            }
            ended |= next == handled.size() && copies.isEmpty() && (verdict == null || Verdict.isDoubtful(verdict));
            if (ended || verdict == null) {
                cut.rest.add(message);
            } else {
                cut.settled.add(new Verdict.On(message, verdict));
            }
        }
        return cut;
    }
}
