package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Action;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@link Repairs} on the store's tables. */
public final class JdbcRepairs implements Repairs {

    private final Access access;

    /** It takes what {@link JdbcDeadLetters} takes. */
    public JdbcRepairs(
            Supplier<Tables> tables,
            HandlerRunners local,
            String application,
            List<String> visibleGroups,
            Clock clock) {
        this.access = new Access(tables, local, application, visibleGroups, clock);
    }

    @Override
    public DeadLetters with(Options options) {
        return new JdbcDeadLetters(access, options);
    }

    @Override
    public Page<Action> actions(@Nullable String requestId, @Nullable String after, int size) {
        return access.attempt(
                "read the audit trail", tables -> access.trail(tables).page(requestId, after, size));
    }

    @Override
    public Action replay(long actionId) {
        return access.attempt(
                "read the progress of a replay", tables -> access.trail(tables).replay(actionId));
    }

    @Override
    public List<String> obstacles(long actionId) {
        return access.attempt(
                "read the progress of a replay", tables -> new RunningReplay(access, tables, actionId).obstacles());
    }

    @Override
    public Map<Long, byte[]> keys(List<Long> ids, int maxBytes) {
        String query =
                "select id, substring(record_key, 1, %s) from {dead_letter} where record_key is not null and id %s"
                        .formatted(maxBytes, Access.in(ids));
        return ids.isEmpty()
                ? Map.of()
                : access
                        .attempt(
                                "read the keys",
                                tables -> tables.query(query, row -> Map.entry(row.getLong(1), row.getBytes(2))))
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public Page<DeadLetter> records(Selection selection, @Nullable Header header, long after, int size, long maxBytes) {
        return access.attempt("read the dead letters", tables -> {
            Condition selected = Condition.of(
                            Condition.kinds(tables, access.scope(tables), selection.filter()), selection.filter())
                    .and(
                            selection.ids().isEmpty()
                                    ? Condition.ofHeader(tables, header)
                                    : Condition.ofIds(selection.ids()));
            List<Map.Entry<Long, Long>> sizes = tables.query(
                    "select id, size + octet_length(stack_trace) from {dead_letter} where id > %s and %s order by id limit %s"
                            .formatted(after, selected.sql(), size + 1),
                    row -> Map.entry(row.getLong(1), row.getLong(2)),
                    selected.arguments());
            List<Long> ids = new ArrayList<>();
            long bytes = 0;
            for (Map.Entry<Long, Long> next : sizes) {
                bytes += next.getValue();
                if (ids.size() == size || (bytes > maxBytes && !ids.isEmpty())) {
                    break;
                }
                ids.add(next.getKey());
            }
            return new Page<>(
                    read(tables, ids),
                    ids.size() < sizes.size() ? ids.get(ids.size() - 1).toString() : null);
        });
    }

    private static List<DeadLetter> read(Tables tables, List<Long> ids) {
        return ids.isEmpty()
                ? List.of()
                : tables.query(
                        "select * from {dead_letter} where id " + Access.in(ids) + " order by id",
                        row -> new DeadLetter(
                                row.getLong("id"),
                                row.getString("handler"),
                                row.getString("group_id"),
                                Tables.envelope(row),
                                row.getInt("attempts"),
                                requireNonNull(Tables.failure(row))));
    }
}
