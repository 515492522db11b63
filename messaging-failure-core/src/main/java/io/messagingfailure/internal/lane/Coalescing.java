package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The step that lets the last message of each coalescing key stand for the earlier ones. */
final class Coalescing {

    private record Key(Partition partition, @Nullable String group, Object value) {}

    private Coalescing() {}

    /** Moves superseded messages from the batch into their winners. A producer's duplicate supersedes nothing. */
    static void apply(Batch batch, Inbox inbox, boolean holdKey) {
        if (batch.open.stream().allMatch(message -> message.item == null || message.item.coalesceKey() == null)) {
            return;
        }
        Map<Key, List<Message>> byKey = new HashMap<>();
        Set<MessageId> ids = new HashSet<>(batch.seenIds);
        Set<Long> waiting = new HashSet<>();
        List<Message> copies = new ArrayList<>();
        for (Message message : batch.open) {
            Decoded.Item item = message.item;
            Long key = message.key();
            if (item == null || message.verdict != null || inbox.blocks(message) || waiting.contains(key)) {
                if (key != null && (message.verdict == null || Verdict.holdsKey(message.verdict, holdKey))) {
                    waiting.add(key);
                }
            } else if (Deduplication.isSeen(message, ids)) {
                copies.add(message);
            } else {
                Deduplication.addIds(message, ids);
                if (item.coalesceKey() != null && !message.attempts.alone()) {
                    byKey.computeIfAbsent(
                                    new Key(message.partition, item.group(), item.coalesceKey()),
                                    k -> new ArrayList<>())
                            .add(message);
                }
            }
        }
        Set<Message> losers = new HashSet<>();
        for (List<Message> versions : byKey.values()) {
            Message winner = versions.remove(versions.size() - 1);
            if (winner.isReplay()) {
                // A replay may be skipped as overtaken, which is a fate that no live message can share.
                versions.removeIf(version -> !version.isReplay());
            }
            if (!versions.isEmpty()) {
                supersede(winner, versions);
                losers.addAll(versions);
            }
        }
        // The original has its winner's fate, so its copy has nothing left to do and must not run beside the winner.
        Set<MessageId> supersededIds = new HashSet<>();
        losers.forEach(loser -> Deduplication.addIds(loser, supersededIds));
        copies.stream()
                .filter(copy -> Deduplication.isSeen(copy, supersededIds))
                .forEach(copy -> copy.verdict = Verdict.DUPLICATE);
        batch.open = new ArrayList<>(
                batch.open.stream().filter(message -> !losers.contains(message)).toList());
    }

    private static void supersede(Message winner, List<Message> losers) {
        List<Message> superseded = new ArrayList<>(winner.superseded);
        for (Message loser : losers) {
            superseded.addAll(loser.members());
            loser.superseded = List.of();
            if (loser.entry != null) {
                loser.entry.lost = true;
            }
        }
        winner.superseded = superseded;
        winner.regrouped = true;
    }
}
