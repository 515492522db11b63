package io.messagingfailure.internal.batch;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.MessageId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Messages that a lane works through together, over as many calls as their failures take. Whatever must wait for an
 * unfinished message of its key has the verdict {@link Verdict#WAIT}, so a message with no verdict may run.
 */
public final class Batch {

    /** Why the lane has taken these messages. */
    public enum Purpose {
        WORK,
        /** They go from Kafka to the inbox untried. */
        PARK,
        /** The outage guard tries them out of turn. */
        PROBE,
        /** A suspended lane tries a new message, with no older one just before it to compare with. */
        FRESH_PROBE,
        /** The message is dead-lettered from the allowance if it fails, to reach one of its key that can succeed. */
        KEY_TRIAL,
        /** The message is dead-lettered if it still fails, unless that is transient. */
        TIMED_RELEASE,
        /** The message is dead-lettered if it still fails. */
        OPERATOR_RELEASE,
        /** An operator has asked to try them now. A failure before its time costs a message nothing. */
        OPERATOR_RETRY,
        /** An operator has given up on them, so they have their verdicts and no call. */
        GIVING_UP
    }

    public final Purpose purpose;

    final Isolation isolation = new Isolation();
    final boolean holdKey;

    /** The ids, among those of its messages, that are known to have been handled. */
    final Set<MessageId> seenIds = new HashSet<>();

    private List<Message> open;
    private boolean prepared;
    private boolean crashSuspect;
    private long notBefore;

    /** @param messages in an order that respects that of each key */
    public Batch(List<Message> messages, Purpose purpose, boolean holdKey) {
        this.open = messages;
        this.purpose = purpose;
        this.holdKey = holdKey;
    }

    /** The messages that are not settled yet. */
    public List<Message> open() {
        return open;
    }

    public boolean isPrepared() {
        return prepared;
    }

    /** Whether its messages carry a strike while they run. */
    public boolean isCrashSuspect() {
        return crashSuspect;
    }

    public void suspectOfCrashes(boolean suspected) {
        crashSuspect = suspected;
    }

    /** The end of the pause before a retry in place. */
    public long notBefore() {
        return notBefore;
    }

    public void apply(Judgement judgement) {
        if (judgement instanceof Judgement.Handled handled) {
            isolation.succeeded(handled.messages());
        } else if (judgement instanceof Judgement.Narrow narrow) {
            isolation.failed(narrow.messages(), narrow.attemptsBeforeProbing());
        } else if (judgement instanceof Judgement.Repeat repeat) {
            repeat.rules()
                    .forEach((message, rule) ->
                            message.repeats = Stream.concat(message.repeats.stream(), Stream.of(rule))
                                    .toList());
            notBefore = repeat.notBefore();
        } else if (judgement instanceof Judgement.FailedAlone alone) {
            isolation.failedAlone();
            decide(Map.of(alone.message(), alone.verdict()));
        } else if (judgement instanceof Judgement.Named named) {
            isolation.failedByName();
            apply(named.repeat());
            decide(named.verdicts());
        } else if (judgement instanceof Judgement.Undecoded undecoded) {
            decide(Map.of(undecoded.message(), undecoded.verdict()));
        } else if (judgement instanceof Judgement.Decided decided) {
            decide(decided.verdicts());
        }
    }

    /** Gives the verdict to each message that has none and meets the condition. */
    public void decide(Predicate<Message> condition, Verdict verdict) {
        Map<Message, Verdict> verdicts = new HashMap<>();
        for (Message message : open) {
            if (message.verdict == null && condition.test(message)) {
                verdicts.put(message, verdict);
            }
        }
        decide(verdicts);
    }

    private void decide(Map<Message, Verdict> verdicts) {
        verdicts.forEach((message, verdict) -> message.verdict = verdict);
        if (verdicts.values().stream().anyMatch(verdict -> KeyOrder.isUnfinished(verdict, holdKey))) {
            KeyOrder order = new KeyOrder();
            for (Message message : open) {
                if (message.verdict == null && order.blocks(message)) {
                    message.verdict = Verdict.WAIT;
                } else if (message.verdict != null && KeyOrder.isUnfinished(message.verdict, holdKey)) {
                    order.blockBehind(message);
                }
            }
        }
    }

    public void decoded(Message message, Decoded.Item item) {
        message.item = item;
        message.itemUsed = false;
    }

    /** Messages with these ids have been handled before. */
    public void seen(Set<MessageId> ids) {
        seenIds.addAll(ids);
        if (!seenIds.isEmpty()) {
            decide(message -> message.hasIdIn(seenIds), Verdict.DUPLICATE);
        }
    }

    /** Ends the first step: the superseded messages leave the batch, and share the fate of their winners. */
    public void prepared(Coalescing coalescing) {
        prepared = true;
        Set<Message> losers = new HashSet<>();
        coalescing.losers().forEach((winner, own) -> {
            Stream<Message> added = own.stream().flatMap(loser -> loser.members().stream());
            winner.superseded = Stream.concat(winner.superseded.stream(), added).toList();
            winner.regrouped = true;
            own.forEach(loser -> loser.superseded = List.of());
            losers.addAll(own);
        });
        coalescing.copies().forEach(copy -> copy.verdict = Verdict.DUPLICATE);
        if (!losers.isEmpty()) {
            drop(losers::contains);
        }
    }

    /** Gives the messages' items to a call, which may change them. */
    public List<Decoded.Item> lendItems(List<Message> messages) {
        List<Decoded.Item> items = new ArrayList<>(messages.size());
        for (Message message : messages) {
            Decoded.Item item = requireNonNull(message.item);
            items.add(item);
            message.itemUsed = !item.immutable();
        }
        return items;
    }

    /** A settlement has committed the cut, and has given rows to {@code kept}, which stay open. */
    public void settled(Cut cut, List<Message> kept) {
        open = cut.rest();
        seen(cut.messageIds());
        for (Message message : kept) {
            message.regrouped = false;
            message.members().forEach(member -> member.stored = true);
        }
    }

    /** Forgets messages that are no longer this batch's to settle. */
    public void drop(Predicate<Message> condition) {
        open = open.stream().filter(condition.negate()).toList();
    }

    /** A batch of some of this one's messages, which goes on from where this one is. */
    Batch part(List<Message> messages) {
        Batch part = new Batch(messages, purpose, holdKey);
        part.prepared = prepared;
        part.crashSuspect = crashSuspect;
        if (!seenIds.isEmpty()) {
            messages.forEach(message -> message.addIdsTo(part.seenIds));
            part.seenIds.removeIf(id -> !seenIds.contains(id));
        }
        return part;
    }
}
