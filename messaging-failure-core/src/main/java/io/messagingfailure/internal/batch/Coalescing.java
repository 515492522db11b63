package io.messagingfailure.internal.batch;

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

/**
 * Which messages a later one of the same coalescing key stands for. A producer's duplicate supersedes nothing.
 *
 * @param losers by their winner
 * @param copies duplicates of losers: the original has its winner's fate, so its copy has nothing left to do
 */
public record Coalescing(Map<Message, List<Message>> losers, List<Message> copies) {

    private record Key(Partition partition, @Nullable String group, Object value) {}

    public static Coalescing of(Batch batch) {
        if (batch.open().stream().allMatch(message -> message.item == null || message.item.coalesceKey() == null)) {
            return new Coalescing(Map.of(), List.of());
        }
        Map<Key, List<Message>> byKey = new HashMap<>();
        Set<MessageId> ids = new HashSet<>();
        List<Message> copies = new ArrayList<>();

        for (Message message : batch.open()) {
            Decoded.Item item = message.verdict == null ? message.item : null;
            if (item != null && message.hasIdIn(ids)) {
                copies.add(message);
            } else if (item != null) {
                message.addIdsTo(ids);
                if (item.coalesceKey() != null && !message.row.attempts().alone()) {
                    Key key = new Key(message.partition, item.group(), item.coalesceKey());
                    byKey.computeIfAbsent(key, absent -> new ArrayList<>()).add(message);
                }
            }
        }
        Map<Message, List<Message>> losers = new HashMap<>();
        Set<MessageId> lostIds = new HashSet<>();
        for (List<Message> versions : byKey.values()) {
            Message winner = versions.remove(versions.size() - 1);
            // A replay may be skipped as overtaken, which is a fate that no live message can share.
            versions.removeIf(version -> winner.isReplay() && !version.isReplay());
            versions.forEach(loser -> loser.addIdsTo(lostIds));
            if (!versions.isEmpty()) {
                losers.put(winner, versions);
            }
        }
        copies.removeIf(copy -> !copy.hasIdIn(lostIds));
        return new Coalescing(losers, copies);
    }
}
