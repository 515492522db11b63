package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters a dry run counted. The operator carries it to the real action as a token, so nothing is stored.
 *
 * <p>Times cannot tell, since a dead letter may be stored long after its failure. Nor can one highest id, since the
 * transactions of different lanes commit in any order. Within a partition the ids do commit in order.
 *
 * @param limit the dry run's limit
 * @param checksum of the dead letters within the bounds, if the filter asks for overtaken ones
 */
record DryRun(long limit, long checksum, List<Bound> bounds) {

    /**
     * Where the count ended in one partition.
     *
     * @param lastId dead letters with a higher id were stored later
     * @param lastHistoryId those with a higher id in their history have failed again since
     */
    record Bound(long partitionId, long lastId, long lastHistoryId, long lastWinner) {}

    private static final String LAST_FAILURE = """
            coalesce((select max(h.id) from {history} h
                where h.dead_letter_id = {dead_letter}.id and h.action = 'FAILED'), 0)
            """;

    /** Fixes what a dry run that begins now may count. */
    static DryRun begin(Tables tables, Condition selected, long limit) {
        Map<Long, Long> history = new HashMap<>();
        tables.query(
                        "select partition_id, max(id) from {history} group by partition_id",
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .forEach(last -> history.put(last.getKey(), last.getValue()));
        List<Bound> bounds = tables.query(
                "select partition_id, max(id) from {dead_letter} where " + selected.sql() + " group by partition_id",
                row -> new Bound(
                        row.getLong(1), row.getLong(2), history.getOrDefault(row.getLong(1), 0L), Long.MAX_VALUE),
                selected.arguments());
        return new DryRun(limit, 0, bounds);
    }

    /** The part up to these winners, by partition. */
    DryRun upTo(Map<Long, Long> lastWinners) {
        List<Bound> kept = new ArrayList<>();
        for (Bound bound : bounds) {
            Long last = lastWinners.get(bound.partitionId());
            if (last != null) {
                kept.add(new Bound(bound.partitionId(), bound.lastId(), bound.lastHistoryId(), last));
            }
        }
        return new DryRun(limit, 0, kept);
    }

    /** Those of the selected dead letters that lie within the bounds. */
    Condition narrow(Condition selected) {
        return bounds.isEmpty()
                ? Condition.NONE
                : new Condition(
                        "%s and id <= %s and winner_seq <= %s and (replays = 0 or %s <= %s)"
                                .formatted(
                                        selected.sql(),
                                        byPartition(Bound::lastId),
                                        byPartition(Bound::lastWinner),
                                        LAST_FAILURE,
                                        byPartition(Bound::lastHistoryId)),
                        selected.values());
    }

    /** A dead letter within the bounds can be overtaken later, so the bounds alone do not tell which were counted. */
    DryRun withChecksum(Tables tables, Condition selected) {
        Condition within = narrow(selected);
        String query = "select sum(mod(id, 999983) * mod(id, 1000003) + 1) from {dead_letter} where " + within.sql();
        return new DryRun(limit, tables.queryLongs(query, within.arguments()).get(0), bounds);
    }

    void requireSameChecksum(Tables tables, Condition selected) {
        if (withChecksum(tables, selected).checksum != checksum) {
            throw OperationException.conflict(
                    "The overtaken dead letters have changed since the dry run. Count again.");
        }
    }

    private String byPartition(ToLongFunction<Bound> value) {
        return bounds.stream()
                .map(bound -> " when " + bound.partitionId() + " then " + value.applyAsLong(bound))
                .collect(Collectors.joining("", "case partition_id", " else -1 end"));
    }

    String token(int subject) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + Long.BYTES * (2 + 4 * bounds.size()));
        bytes.putInt(subject).putLong(limit).putLong(checksum);
        for (Bound bound : bounds) {
            bytes.putLong(bound.partitionId()).putLong(bound.lastId());
            bytes.putLong(bound.lastHistoryId()).putLong(bound.lastWinner());
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    static DryRun parse(String token, int expected) {
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(token));
            int subject = bytes.getInt();
            long limit = bytes.getLong();
            long checksum = bytes.getLong();
            List<Bound> bounds = new ArrayList<>();
            while (bytes.hasRemaining()) {
                bounds.add(new Bound(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong()));
            }
            if (subject == expected) {
                return new DryRun(limit, checksum, bounds);
            }
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw notFromItsDryRun();
        }
        throw notFromItsDryRun();
    }

    private static OperationException notFromItsDryRun() {
        return OperationException.invalid(
                "The 'dryRunToken' must come from a dry run of the same action, with the same ids or filter.");
    }

    /** What a token is for. It is the same in every JVM, since another instance may get the token. */
    static int subject(Selection selection, @Nullable Header header, boolean replay) {
        return Objects.hash(
                replay,
                header,
                selection.ids(),
                selection.filter().toString(),
                Arrays.hashCode(selection.filter().key()));
    }
}
