import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.*;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.*;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;

/** Writes the dumps of this folder. It runs on the classes of commit 3badc9a; README.md has the command. */
public class MakeDumps {

    static class Bad extends RuntimeException {
        Bad() {
            super("bad", null, false, false);
        }
    }

    static class Slow extends RuntimeException {
        Slow() {
            super("slow", null, false, false);
        }
    }

    static class Handler {
        volatile String slow = "slow";

        @BatchHandler(name = "plain", topics = "${name}-plain", deduplicateBy = "header:id")
        void plain(String value) {
            held(value);
        }

        @BatchHandler(name = "held", topics = "${name}-held")
        void held(String value) {
            if (value.startsWith("slow") || value.equals(slow)) {
                throw new Slow();
            }
            if (value.startsWith("bad")) {
                throw new Bad();
            }
        }
    }

    final List<String> kafka = new ArrayList<>();
    final TestDatabase kind;
    final String name;
    final TestApplication app;

    MakeDumps(TestDatabase kind) {
        this.kind = kind;
        this.name = "version-1-" + kind.name().toLowerCase();
        this.app = new TestApplication(kind, 1);
    }

    public static void main(String[] folder) throws Exception {
        for (TestDatabase kind : List.of(TestDatabase.H2, TestDatabase.POSTGRESQL, TestDatabase.MARIADB)) {
            MakeDumps run = new MakeDumps(kind);
            run.work();
            Files.write(Path.of(folder[0], "rows-" + kind.name().toLowerCase() + ".sql"), run.rows());
            Files.write(Path.of(folder[0], "kafka-" + kind.name().toLowerCase() + ".txt"), run.kafka);
        }
        System.exit(0);
    }

    void work() {
        TestKafka.broker().createTopic(name + "-plain", 1);
        TestKafka.broker().createTopic(name + "-held", 1);
        // The dead-letter topic takes nothing, so the outbox keeps its rows.
        TestKafka.broker().createTopic(name + "-dlt", 1, Map.of("max.message.bytes", "1"));
        Handler handler = new Handler();
        FailureRuleCustomizer rules = all -> {
            all.on(Bad.class).deadLetter();
            all.on(Slow.class).scheduleRetry(Duration.ofHours(1));
        };
        DeadLetterInterceptor interceptor = letter ->
                new String(letter.envelope().value(), UTF_8).endsWith("unwritten") ? null : letter;
        var context = app.bean("handler", handler).bean("rules", rules).bean("interceptor", interceptor)
                .with("name=" + name, "spring.kafka.consumer.group-id=" + name, "spring.application.name=shop",
                        "messaging.dead-letter.topic=" + name + "-dlt", "messaging.deduplication.retention=36500d",
                        "messaging.dead-letter.write-retry-delays=1ms",
                        "messaging.handlers.held.dead-letter.hold-key=true")
                .start();
        DeadLetters letters = context.getBean(DeadLetters.class);

        send("plain", "a ok-1", "b bad-overtaken", "b ok-2", "- bad-keyless", "c bad-to-edit", "d bad-discarded",
                "- bad-retrying", "e slow-1", "e ok-behind-retry", "f bad-unwritten");
        send("held", "h bad-held-queued", "h ok-behind-queued", "i bad-held", "i ok-behind-held",
                "j bad-held-unwritten", "j ok-behind-unwritten");
        await().until(() -> app.count("messaging_dead_letter") == 7
                && app.count("messaging_inbox where state = 'FAILED'") == 2 && app.count("messaging_message_id") == 2);

        long edit = letters.editAndReplay(id("bad-to-edit"), "bad-edited".getBytes(UTF_8), "ann").actionId();
        await().until(() -> letters.progress(edit).finished());
        letters.discard(Selection.of(id("bad-discarded")), "ann");
        handler.slow = "bad-retrying";
        long retry = letters.replay(Selection.of(id("bad-retrying")), "ann").actionId();
        await().until(() -> letters.progress(retry).retrying() == 1);

        context.getBean(Handlers.class).pause("plain", "ann");
        context.getBean(Handlers.class).pause("held", "ann");
        await().pollDelay(Duration.ofSeconds(2)).until(() -> true);
        letters.replay(Selection.of(List.of(id("bad-overtaken"), id("bad-keyless"), id("bad-held-queued"))), "bob");
        send("plain", "a ok-1", "g ok-unread");
        app.close();
        TestKafka.committed(name).forEach((partition, offset) ->
                kafka.add("offset " + partition.topic() + " " + offset.offset() + " " + offset.metadata()));
    }

    void send(String topic, String... records) {
        for (String text : records) {
            String[] parts = text.split(" ");
            var record = TestKafka.record(name + "-" + topic, parts[0].equals("-") ? null : parts[0], parts[1]);
            record.headers().add("id", parts[1].getBytes(UTF_8));
            TestKafka.send(List.of(record));
            kafka.add("record " + record.topic() + " " + text);
        }
    }

    long id(String value) {
        return app.jdbc.queryForObject(
                "select id from messaging_dead_letter where record_value = ?", Long.class, value.getBytes(UTF_8));
    }

    List<String> rows() {
        List<String> lines = new ArrayList<>();
        for (String table : "position inbox dead_letter replay history outbox audit handler message_id".split(" ")) {
            List<Map<String, Object>> rows = app.jdbc.queryForList("select * from messaging_" + table);
            lines.add("insert into messaging_" + table + " (" + String.join(", ", rows.get(0).keySet()).toLowerCase()
                    + ") values");
            lines.add(String.join(",\n", rows.stream().map(row ->
                    "(" + String.join(", ", row.values().stream().map(this::literal).toList()) + ")").toList()) + ";");
            if (rows.get(0).get("id") instanceof Long && kind != TestDatabase.MARIADB) {
                lines.add("alter table messaging_" + table + " alter column id restart with "
                        + app.jdbc.queryForObject("select max(id) + 1 from messaging_" + table, Long.class) + ";");
            }
        }
        return lines;
    }

    String literal(Object value) {
        if (value instanceof byte[] bytes) {
            return (kind == TestDatabase.POSTGRESQL ? "'\\x" : "x'") + HexFormat.of().formatHex(bytes) + "'";
        }
        return value instanceof String text ? "'" + text.replace("'", "''") + "'" : String.valueOf(value);
    }
}
