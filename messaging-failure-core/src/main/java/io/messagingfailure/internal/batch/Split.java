package io.messagingfailure.internal.batch;

import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Cuts a prepared batch into parts that can run side by side. A part is of one partition, and has all of its keys' messages. */
public final class Split {

    private Split() {}

    /** Makes the messages wait that are further back in their key than {@code keyBytes}, the first excepted. */
    public static Judgement limit(Batch batch, long keyBytes) {
        Map<Long, Long> bytes = new HashMap<>();
        Map<Message, Verdict> waiting = new HashMap<>();
        for (Message message : batch.open()) {
            if (message.key() != null) {
                long own = message.weight();
                long upToHere = bytes.merge(message.key(), own, Long::sum);
                if (upToHere > keyBytes && upToHere > own && message.verdict == null) {
                    waiting.put(message, Verdict.WAIT);
                }
            }
        }
        return new Judgement.Decided(waiting);
    }

    /** A part has at most {@code size} messages, unless they are of one key. */
    public static List<Batch> of(Batch batch, int size) {
        Map<Object, List<Message>> chains = new LinkedHashMap<>();
        for (Message message : batch.open()) {
            chains.computeIfAbsent(Objects.requireNonNullElse(message.key(), message), key -> new ArrayList<>(1))
                    .add(message);
        }
        List<List<Message>> parts = new ArrayList<>();
        Map<Partition, List<Message>> filling = new HashMap<>();
        for (List<Message> chain : chains.values()) {
            List<Message> part = filling.get(chain.get(0).partition);
            if (part == null || part.size() + chain.size() > size) {
                filling.put(chain.get(0).partition, chain);
                parts.add(chain);
            } else {
                part.addAll(chain);
            }
        }
        // As in any batch, rows that failed alone go first, so that they do not split the others. Those are heads.
        Comparator<Message> order = Comparator.<Message, Boolean>comparing(
                        message -> !message.row.attempts().alone())
                .thenComparingLong(message -> message.row.seq());
        parts.forEach(part -> part.sort(order));
        return parts.stream().map(batch::part).toList();
    }
}
