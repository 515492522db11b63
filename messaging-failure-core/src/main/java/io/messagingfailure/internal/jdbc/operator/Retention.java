package io.messagingfailure.internal.jdbc.operator;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Purges the dead letters and the history of this application's consumer groups when they are old enough. */
public final class Retention implements Chore {

    private static final int CHUNK = 1_000;

    /** Old enough, and neither being replayed nor holding a key. */
    private static final String CANDIDATES = """
            select d.partition_id, d.winner_seq from {dead_letter} d
            where d.kind_id = %s and d.failed_at < %s and %s = 'DEAD'
            and not exists (select 1 from {inbox} i where i.partition_id = d.partition_id and i.seq = d.winner_seq)
            order by d.kind_id, d.failed_at limit %s
            """;

    private final Access access;
    private final Function<String, Optional<Duration>> ofHandler;
    private final Optional<Duration> ofOrphans;

    /**
     * @param ofHandler the retention of each of this application's handlers, by name; empty to keep everything
     * @param ofOrphans the retention for topics that no handler reads any more; null to keep everything
     */
    public Retention(
            Supplier<Tables> tables,
            HandlerRunners local,
            String application,
            Clock clock,
            Function<String, Optional<Duration>> ofHandler,
            @Nullable Duration ofOrphans) {
        this.access = new Access(tables, local, application, List.of(), clock);
        this.ofHandler = ofHandler;
        this.ofOrphans = Optional.ofNullable(ofOrphans);
    }

    @Override
    public Duration interval() {
        return ofMinutes(1);
    }

    @Override
    public boolean runChunk() {
        if (ofOrphans.isEmpty()
                && access.localHandlers().stream()
                        .allMatch(handler -> ofHandler.apply(handler.name()).isEmpty())) {
            return false;
        }
        try {
            return purge(access.tables().get());
        } catch (RuntimeException e) {
            throw Tables.explain("purge old dead letters", e);
        }
    }

    private boolean purge(Tables tables) {
        // An application that is merely down keeps its topics, so a handler counts for as long as the retention.
        Duration absence =
                ofOrphans.filter(age -> age.compareTo(Readers.LIFETIME) > 0).orElse(Readers.LIFETIME);
        Readers readers =
                Readers.load(tables, access.localHandlers(), access.clock().millis() - absence.toMillis());
        Scope scope = access.scope(tables);
        boolean more = false;
        for (Kind kind : Kind.all(tables)) {
            Optional<Long> cutoff = cutoff(scope, readers, kind.group(), kind.topic());
            more |= cutoff.isPresent() && purgeDeadLetters(tables, kind, cutoff.get());
        }
        for (PositionRow position : PositionRow.all(tables)) {
            Optional<Long> cutoff = cutoff(
                    scope, readers, position.group(), position.partition().topic());
            more |= cutoff.isPresent() && purgeHistory(tables, position, cutoff.get());
        }
        return more;
    }

    private Optional<Long> cutoff(Scope scope, Readers readers, String group, String topic) {
        if (!scope.sees(group, topic)) {
            return Optional.empty();
        }
        Optional<HandlerInfo> reader = readers.of(group, topic);
        Optional<Duration> retention = reader.isEmpty()
                ? ofOrphans
                : reader.filter(access.localHandlers()::contains).flatMap(handler -> ofHandler.apply(handler.name()));
        return retention.map(age -> access.clock().millis() - age.toMillis());
    }

    private static boolean purgeDeadLetters(Tables tables, Kind kind, long cutoff) {
        List<Map.Entry<Long, Long>> found = tables.query(
                CANDIDATES.formatted(kind.id(), cutoff, Condition.STATE, CHUNK),
                row -> Map.entry(row.getLong(1), row.getLong(2)));
        Map<Long, List<Long>> byPartition = found.stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
        int purged = 0;
        for (Map.Entry<Long, List<Long>> winners : byPartition.entrySet()) {
            PartitionRows rows = new PartitionRows(tables, winners.getKey(), kind.group());
            purged += rows.locked(() -> rows.purge(winners.getValue(), cutoff));
        }
        return found.size() == CHUNK && purged > 0;
    }

    private static boolean purgeHistory(Tables tables, PositionRow position, long cutoff) {
        List<Long> ids = tables.queryLongs("""
                select h.id from {history} h where h.partition_id = ? and h.at < ?
                and not exists (select 1 from {dead_letter} d where d.id = h.dead_letter_id) limit ?
                """, position.id(), cutoff, CHUNK);
        if (!ids.isEmpty()) {
            new PartitionRows(tables, position.id(), position.group())
                    .locked(() -> tables.update("delete from {history} where id " + Access.in(ids)));
        }
        return ids.size() == CHUNK;
    }
}
