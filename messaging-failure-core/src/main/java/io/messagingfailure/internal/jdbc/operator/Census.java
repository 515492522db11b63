package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.FailureBucket;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.internal.jdbc.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The dead letters that match a filter, counted by kind. */
record Census(Condition condition, List<Tally> tallies) {

    record Tally(Kind kind, long count, long first, long last) {}

    private static final List<Duration> ROUND_WIDTHS = Stream.of(
                    "PT1S", "PT5S", "PT15S", "PT1M", "PT5M", "PT15M", "PT30M", "PT1H", "PT3H", "PT6H", "PT12H", "P1D")
            .map(Duration::parse)
            .toList();

    static Census take(Tables tables, Scope scope, DeadLetterFilter filter, Condition more) {
        List<Kind> kinds = Condition.kinds(tables, scope, filter);
        Map<Long, Kind> byId = kinds.stream().collect(Collectors.toMap(Kind::id, kind -> kind));
        Condition condition = Condition.of(kinds, filter).and(more);
        return new Census(
                condition,
                tables.query(
                        "select kind_id, count(*), min(failed_at), max(failed_at) from {dead_letter} where "
                                + condition.sql() + " group by kind_id",
                        row -> new Tally(
                                requireNonNull(byId.get(row.getLong(1))),
                                row.getLong(2),
                                row.getLong(3),
                                row.getLong(4)),
                        condition.arguments()));
    }

    DeadLetterCounts counts() {
        return new DeadLetterCounts(total(tallies), by(Kind::handler), by(Kind::topic), by(Kind::exceptionType));
    }

    private Map<String, Long> by(Function<Kind, String> name) {
        Map<String, Long> counts = new TreeMap<>();
        tallies.forEach(tally -> counts.merge(name.apply(tally.kind()), tally.count(), Long::sum));
        return Collections.unmodifiableMap(counts);
    }

    List<FailureGroup> groups() {
        return tallies.stream()
                .collect(Collectors.groupingBy(tally -> tally.kind().failureGroup()))
                .values()
                .stream()
                .map(Census::group)
                .sorted(Comparator.comparingLong(FailureGroup::count).reversed().thenComparing(FailureGroup::id))
                .toList();
    }

    private static FailureGroup group(List<Tally> members) {
        Kind kind = members.get(0).kind();
        return new FailureGroup(
                kind.failureGroup(),
                kind.rootCauseType(),
                kind.frame(),
                members.stream()
                        .map(tally -> tally.kind().handler())
                        .distinct()
                        .sorted()
                        .toList(),
                total(members),
                Instant.ofEpochMilli(first(members)),
                Instant.ofEpochMilli(last(members)));
    }

    List<FailureBucket> timeline(Tables tables, DeadLetterFilter filter, int maxBuckets) {
        if (tallies.isEmpty()) {
            return List.of();
        }
        long first = filter.from() == null ? first(tallies) : filter.from().toEpochMilli();
        long last = filter.to() == null ? last(tallies) : filter.to().toEpochMilli() - 1;
        long width = width(first, last, maxBuckets);
        String query =
                "select failed_at - mod(failed_at, %s) as bucket, count(*) from {dead_letter} where %s group by bucket"
                        .formatted(width, condition.sql());
        Map<Long, Long> counts =
                tables.query(query, row -> Map.entry(row.getLong(1), row.getLong(2)), condition.arguments()).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return LongStream.rangeClosed(first / width, last / width)
                .map(index -> index * width)
                .mapToObj(start -> new FailureBucket(
                        Instant.ofEpochMilli(start),
                        Instant.ofEpochMilli(start + width),
                        counts.getOrDefault(start, 0L)))
                .toList();
    }

    private static long width(long first, long last, int maxBuckets) {
        return LongStream.concat(
                        ROUND_WIDTHS.stream().mapToLong(Duration::toMillis),
                        LongStream.range(1, 32)
                                .map(doublings ->
                                        Duration.ofDays(1L << doublings).toMillis()))
                .filter(width -> last / width - first / width < maxBuckets)
                .findFirst()
                .orElseThrow();
    }

    private static long total(List<Tally> some) {
        return some.stream().mapToLong(Tally::count).sum();
    }

    private static long first(List<Tally> some) {
        return some.stream().mapToLong(Tally::first).min().orElseThrow();
    }

    private static long last(List<Tally> some) {
        return some.stream().mapToLong(Tally::last).max().orElseThrow();
    }
}
