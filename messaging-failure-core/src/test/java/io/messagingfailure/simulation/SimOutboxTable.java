package io.messagingfailure.simulation;

import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutboxStore;
import io.messagingfailure.internal.relay.SendError;
import io.messagingfailure.internal.relay.TopicBacklog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The outbox's rows and leases. A statement may fail, before or after it has taken effect. */
final class SimOutboxTable {

    private record Lease(String holder, long until) {}

    final NavigableMap<Long, OutboxRow> rows = new TreeMap<>();
    final Set<Long> refused = new TreeSet<>();
    int statements;

    private final Map<String, Lease> leases = new HashMap<>();
    private final Relays relays;

    SimOutboxTable(Relays relays) {
        this.relays = relays;
    }

    OutboxStore connect(InstantSource clock) {
        return new OutboxStore() {
            private final Map<String, Long> cursors = new HashMap<>();

            @Override
            public boolean lease(String topic, String holder, Duration time) {
                return run(() -> {
                    Lease lease = leases.get(topic);
                    boolean others = lease != null && !lease.holder().equals(holder);
                    if (others && lease.until() >= clock.millis()) {
                        return false;
                    } else if (others) {
                        relays.note("expired lease");
                    }
                    leases.put(topic, new Lease(holder, clock.millis() + time.toMillis()));
                    return true;
                });
            }

            @Override
            public void release(String topic, String holder) {
                run(() -> leases.computeIfPresent(
                        topic, (same, lease) -> lease.holder().equals(holder) ? null : lease));
            }

            @Override
            public List<OutboxRow> read(String topic, int maxRows, long maxBytes) {
                return run(() -> {
                    Set<Long> held =
                            refused.stream().map(id -> rows.get(id).keyHash()).collect(Collectors.toSet());
                    long after = relays.sabotage == Relays.Sabotage.CURSOR ? cursors.getOrDefault(topic, 0L) : 0;
                    List<OutboxRow> found = rows.tailMap(after, true).values().stream()
                            .filter(row -> row.record().topic().equals(topic) && !refused.contains(row.id()))
                            .filter(row -> relays.sabotage == Relays.Sabotage.HELD_KEY || !held.contains(row.keyHash()))
                            .limit(maxRows)
                            .toList();
                    cursors.put(topic, found.isEmpty() ? 0 : found.get(0).id());
                    return found;
                });
            }

            @Override
            public void remove(String topic, List<OutboxRow> confirmed) {
                run(() -> {
                    confirmed.forEach(row -> delete(row.id()));
                    return true;
                });
            }

            @Override
            public void refuse(OutboxRow row, SendError error) {
                relays.refused(row);
                run(() -> rows.containsKey(row.id()) && refused.add(row.id()));
            }

            @Override
            public void noteError(String topic, SendError error) {
                run(() -> true);
            }

            @Override
            public List<TopicBacklog> count() {
                return run(() -> rows.values().stream()
                        .collect(Collectors.groupingBy(row -> row.record().topic(), TreeMap::new, Collectors.toList()))
                        .entrySet()
                        .stream()
                        .map(topic -> new TopicBacklog(
                                topic.getKey(),
                                topic.getValue().size(),
                                refusedOf(topic.getValue()),
                                refusedOf(topic.getValue()),
                                Instant.EPOCH,
                                null))
                        .toList());
            }

            @Override
            public List<String> abandoned(Duration time) {
                return run(List::of);
            }
        };
    }

    private long refusedOf(List<OutboxRow> some) {
        return some.stream().filter(row -> refused.contains(row.id())).count();
    }

    void delete(long id) {
        rows.remove(id);
        refused.remove(id);
    }

    private <T> T run(Supplier<T> statement) {
        statements++;
        if (relays.hits(relays.statementFails, "failed outbox statement")) {
            throw new StoreException("A statement failed", null);
        }
        T result = statement.get();
        if (relays.hits(relays.statementFails, "unknown outbox commit")) {
            throw new StoreException("The reply was lost", null);
        }
        return result;
    }
}
