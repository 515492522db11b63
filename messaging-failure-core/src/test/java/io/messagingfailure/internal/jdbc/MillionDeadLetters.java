package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalPostgres;
import io.messagingfailure.support.TestDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Times the operator's queries on a million dead letters in PostgreSQL. It is no test; {@code docs/contributing/benchmark.md}
 * has the command. The rows are twenty incidents, one after another, so most filters match only old rows.
 */
public final class MillionDeadLetters {

    private static final int INCIDENTS = 20;
    private static final int EACH = 50_000;
    private static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    /** Each row has 200 bytes of payload, a key, and a stack trace of 4,000 characters. */
    private static final String LOAD = """
            insert into messaging_dead_letter (partition_id, seq, winner_seq, kind_id, failed_at, key_hash, record_offset,
                record_timestamp, partition_no, size, attempts, replays, append_time, group_id, topic, handler,
                exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace)
            select (?::bigint[])[n % 4 + 1], n, n, ?, ? + n * 100, (?::bigint[])[n % 10000 + 1], n, 0, n % 4, 210, 4, 0,
                false, 'shop', ?, ?, ?, ?, ?, convert_to('key' || n % 10000, 'UTF8'),
                convert_to(left(repeat(md5(n::text), 7), 200), 'UTF8'), ?, 'Order ' || n || ' is invalid',
                (select trace from trace)
            from generate_series(?::bigint, ?::bigint) n
            """;

    private MillionDeadLetters() {}

    public static void main(String[] arguments) {
        try (LocalPostgres server = LocalPostgres.start()) {
            LocalDatabase database = server.createDatabase();
            try (HikariDataSource pool =
                    new TestDatabase.Fresh(database.url(), database.user(), database.password()).pool(2)) {
                JdbcStorage storage = StoreContract.open(pool, StoreContract.DEFAULTS);
                JdbcTemplate jdbc = new JdbcTemplate(pool);
                DeadLetters letters = OperatorContract.lettersOf(
                        storage, new HandlerInfo("handler0", "shop", List.of(), Pattern.compile(".*"), false));
                time("load", 1, () -> load(jdbc));
                System.out.println(jdbc.queryForObject(
                        "select pg_size_pretty(pg_total_relation_size('messaging_dead_letter'))", String.class));
                measure("Straight after loading, with no statistics", letters);
                time("vacuum analyze", 1, () -> jdbc.execute("vacuum analyze"));
                measure("After vacuum analyze", letters);
                Selection some = Selection.matching(DeadLetterFilter.ANY.withException("shop.Cause0"));
                time("queue 100,000", 1, () -> letters.replay(some, "ann"));
                time("progress", 5, () -> letters.progress(1));
                time("discard 100,000", 1, () -> letters.discard(some, "ann"));
            }
        }
    }

    private static void load(JdbcTemplate jdbc) {
        jdbc.execute("alter table messaging_dead_letter set (autovacuum_enabled = false)");
        // Copying a value that is compressed already spares the load a million compressions.
        jdbc.execute("create table trace (trace text)");
        jdbc.update(
                "insert into trace values (?)",
                IntStream.range(0, 50)
                        .mapToObj(i ->
                                "\tat org.example.shop.orders.importing.Step%1$s.apply(Step%1$s.java:%2$s) ~[shop.jar]"
                                        .formatted(i, i * 37))
                        .collect(Collectors.joining("\n")));
        long[] keys = IntStream.range(0, 10_000)
                .mapToLong(i -> KeyHash.of(("key" + i).getBytes(UTF_8)))
                .toArray();
        for (int i = 0; i < INCIDENTS; i++) {
            String topic = "topic" + i / 4;
            String handler = "handler" + i / 4;
            Failure failure = new Failure(
                    Instant.EPOCH, "shop.ImportException", null, "shop.Cause" + i / 2, "shop.Step.m" + i, "");
            Envelope envelope = StoreFixture.envelope(new Partition(topic, 0), 0, null, null);
            jdbc.update(
                    LOAD,
                    IntStream.range(0, 4)
                            .mapToLong(number -> Hashes.partitionId("shop", new Partition(topic, number)))
                            .toArray(),
                    Hashes.kindId(new DeadLetter(0, handler, "shop", envelope, 4, failure)),
                    START,
                    keys,
                    topic,
                    handler,
                    failure.exceptionType(),
                    failure.rootCauseType(),
                    failure.frame(),
                    HeaderBytes.encode(List.of(new Header("traceparent", new byte[55]))),
                    i * EACH,
                    (i + 1) * EACH - 1);
        }
        jdbc.update("""
                insert into messaging_failed_key (partition_id, key_hash, first_seq, last_seq)
                select partition_id, key_hash, min(seq), max(seq) from messaging_dead_letter group by 1, 2
                """);
    }

    private static void measure(String title, DeadLetters letters) {
        DeadLetterFilter any = DeadLetterFilter.ANY;
        System.out.println(title);
        time("count", 3, () -> letters.count(any));
        time("groups", 3, () -> letters.groups(any));
        time("count of the overtaken", 1, () -> letters.count(any.withOvertaken(true)));
        time(
                "dry run of 100,000",
                1,
                () -> letters.replay(
                        Selection.matching(any.withException("shop.Cause0")).asDryRun(), "ann"));
        time("timeline", 3, () -> letters.timeline(any, 60));
        time("page", 5, () -> letters.list(any, null, 50));
        time("page near the end", 5, () -> letters.list(any, (START + 100_000) + "_1", 50));
        for (DeadLetterFilter filter : List.of(
                any.withHandler("handler0"),
                any.withTopic("topic1"),
                any.withException("shop.Cause0"),
                any.withFailureGroup(Tables.failureGroup("shop.Cause0", "shop.Step.m0")),
                any.withKey("key7".getBytes(UTF_8)),
                any.withTime(Instant.ofEpochMilli(START), Instant.ofEpochMilli(START + 3_600_000)),
                any.withHandler("none"))) {
            time("page, " + filter, 5, () -> letters.list(filter, null, 50));
        }
    }

    private static void time(String what, int runs, Runnable work) {
        List<Long> millis = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime();
            work.run();
            millis.add((System.nanoTime() - start) / 1_000_000);
        }
        System.out.println("  " + what + ": " + millis + " ms");
    }
}
