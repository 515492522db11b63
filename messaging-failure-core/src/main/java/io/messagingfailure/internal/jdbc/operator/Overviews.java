package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.jdbc.Tables;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Counts what the tables hold for each handler. */
final class Overviews {

    private static final class Share {
        private @Nullable Status status;
        private long deadLetters;
        private long inbox;
        private long oldest = Long.MAX_VALUE;
        private long orphans;
    }

    private record Waiting(String group, String topic, String handler, long count, long oldest) {}

    /** Dead letters of partitions that are gone. */
    private record Stranded(String group, String topic, String handler, long count) {}

    private Overviews() {}

    /** Inbox rows count for whoever reads their topic now, and dead letters for the handler that failed. */
    static Overview take(Access access, Tables tables) {
        Readers readers = access.readers(tables);
        Scope scope = access.scope(tables);
        Map<String, Share> shares = new TreeMap<>();
        Function<String, Share> shareOf = name -> shares.computeIfAbsent(name, absent -> new Share());
        access.local().all().forEach(runner -> shareOf.apply(runner.info().name()).status = runner.status());
        for (Waiting waiting : waiting(tables)) {
            if (!scope.sees(waiting.group(), waiting.topic())) {
                continue;
            }
            Optional<HandlerInfo> reader = readers.of(waiting.group(), waiting.topic());
            Share share = shareOf.apply(reader.map(HandlerInfo::name).orElse(waiting.handler()));
            share.inbox += waiting.count();
            share.oldest = Math.min(share.oldest, waiting.oldest());
            share.orphans += reader.isEmpty() ? waiting.count() : 0;
        }
        Census census;
        List<Stranded> stranded;
        try {
            census = Census.take(tables, scope, DeadLetterFilter.ANY, Condition.ANY);
            stranded = stranded(tables, readers);
        } catch (RuntimeException e) {
            return new Overview(
                    null, Tables.explain("count the dead letters", e).getMessage(), entries(shares, false));
        }
        for (Census.Tally tally : census.tallies()) {
            Share share = shareOf.apply(tally.kind().handler());
            share.deadLetters += tally.count();
            share.orphans += readers.isOrphan(tally.kind().group(), tally.kind().topic()) ? tally.count() : 0;
        }
        stranded.stream()
                .filter(letters -> scope.sees(letters.group(), letters.topic())
                        && !readers.isOrphan(letters.group(), letters.topic()))
                .forEach(letters -> shareOf.apply(letters.handler()).orphans += letters.count());
        return new Overview(census.counts(), null, entries(shares, true));
    }

    private static List<Stranded> stranded(Tables tables, Readers readers) {
        return readers.vanished().isEmpty()
                ? List.of()
                : tables.query(
                        "select group_id, topic, handler, count(*) from {dead_letter} where partition_id "
                                + Access.in(readers.vanished()) + " group by group_id, topic, handler",
                        row -> new Stranded(row.getString(1), row.getString(2), row.getString(3), row.getLong(4)));
    }

    private static List<Waiting> waiting(Tables tables) {
        return tables.query(
                """
                select group_id, topic, handler, count(*), min(received_at) from {inbox} where state <> 'HELD'
                group by group_id, topic, handler
                """,
                row -> new Waiting(
                        row.getString(1), row.getString(2), row.getString(3), row.getLong(4), row.getLong(5)));
    }

    private static Map<String, Overview.Entry> entries(Map<String, Share> shares, boolean counted) {
        Map<String, Overview.Entry> entries = new TreeMap<>();
        shares.forEach((name, share) -> entries.put(
                name,
                new Overview.Entry(
                        share.status,
                        counted ? share.deadLetters : null,
                        share.inbox,
                        share.inbox == 0 ? null : Instant.ofEpochMilli(share.oldest),
                        share.orphans)));
        return Collections.unmodifiableMap(entries);
    }
}
