package io.messagingfailure.benchmark;

import static io.messagingfailure.benchmark.Workload.Jvm.MAIN;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.outbox.Outbox;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** The workloads that send an event for each record. */
record OutboxWorkloads(Servers servers, Sink sink, Starter starter, Peer peer, int records) {

    private static final Duration IDLE = ofSeconds(20);

    List<Workload> all() {
        Runnable warmUp = () -> {
            peer(fifth());
            starter(fifth(), sink.pool, "spring.kafka.consumer.max-poll-records=20");
            peer(fifth());
            starter(fifth(), sink.pool);
        };
        return List.of(
                Workload.rate("outbox-peer", MAIN, warmUp, () -> peer(whole())),
                Workload.rate(
                        "outbox",
                        MAIN,
                        warmUp,
                        () -> starter(whole(), sink.pool).result()),
                new Workload("outbox-latency", "ms", false, MAIN, warmUp, this::latency),
                new Workload("outbox-inserts", "for a call", true, MAIN, warmUp, this::insertsForACall),
                new Workload("outbox-idle", "queries/s", true, MAIN, warmUp, this::idle));
    }

    private Progress.Result peer(Topic topic) {
        String events = newEventTopic();
        Progress.Result result = peer.sending(topic, events);
        audit(topic, events);
        return result;
    }

    private record Run(Progress.Result result, long calls, long[] appendedAt) {}

    private Run starter(Topic topic, DataSource pool, String... properties) {
        return starter(topic, pool, new Progress(), () -> {}, properties);
    }

    /** The clock stops when the broker has confirmed the last event. */
    private Run starter(Topic topic, DataSource pool, Progress progress, Runnable meanwhile, String... properties) {
        sink.dropStore();
        sink.clear();
        String events = newEventTopic();
        EventHandler handler = new EventHandler(sink, progress, events);
        Progress.Result result;
        try (var context = starter.start(pool, servers.uniqueName("outbox"), topic.name(), handler, properties)) {
            handler.use(context.getBean(Outbox.class));
            context.getBean(Handlers.class).start("orders");
            meanwhile.run();
            result = progress.await(topic, 0, () -> servers.recordsIn(events) >= topic.records());
        }
        sink.audit(topic, 0, List.of());
        sink.auditStore(topic, 0, 0);
        Sink.check(sink.count("messaging_outgoing") == 0, "or another is left in the outbox", 0);
        return new Run(result, handler.calls(), audit(topic, events));
    }

    /** From the commit until the broker has appended the event, by the broker's timestamp. */
    private Progress.Result latency() {
        Latency load = new Latency(servers);
        long[] committedAt = new long[load.topic.records()];
        Progress progress =
                new Progress(orders -> orders.forEach(order -> committedAt[order.id()] = System.currentTimeMillis()));
        long[] appendedAt = starter(load.topic, sink.pool, progress, load::send).appendedAt();
        return Progress.Result.of((double) Latency.percentile99(id -> appendedAt[id] - committedAt[id]));
    }

    private Progress.Result insertsForACall() {
        StatementTimes statements = new StatementTimes();
        Run run = starter(fifth(), statements.timed(sink.pool));
        return Progress.Result.of((double) calls(statements, "insert into messaging_outgoing") / run.calls());
    }

    /** An application with the outbox and no handler. */
    private Progress.Result idle() {
        StatementTimes statements = new StatementTimes();
        try (var context = starter.start(statements.timed(sink.pool), "idle", "", new Object())) {
            context.getBean(Outbox.class);
            Progress.sleep(ofSeconds(1));
            statements.reset();
            long before = Wire.statements.get();
            long tripsBefore = Wire.roundTrips.get();
            Progress.sleep(IDLE);
            double seconds = (double) IDLE.toSeconds();
            return new Progress.Result(
                    calls(statements, "") / seconds,
                    (Wire.statements.get() - before) / seconds,
                    (Wire.roundTrips.get() - tripsBefore) / seconds,
                    "");
        }
    }

    private static long calls(StatementTimes statements, String start) {
        return statements.totals().stream()
                .filter(total -> total.statement().startsWith(start))
                .mapToLong(StatementTimes.Total::calls)
                .sum();
    }

    /** Throws unless each record has exactly one event, in the order of its key. Returns when each was appended. */
    private long[] audit(Topic topic, String events) {
        long[] appendedAt = new long[topic.records()];
        Map<String, Integer> lastOfKey = new HashMap<>();
        peer.read(events, event -> {
            int id = event.value().id();
            Sink.check(appendedAt[id] == 0, "has two events", id);
            Sink.check(topic.key(id).equals(event.key()), "has an event with another key", id);
            Sink.check(lastOfKey.merge(event.key(), id, Math::max) == id, "has its event out of key order", id);
            appendedAt[id] = event.timestamp();
        });
        IntStream.range(0, topic.records()).forEach(id -> Sink.check(appendedAt[id] != 0, "has no event", id));
        return appendedAt;
    }

    private String newEventTopic() {
        return servers.topicWithAppendTimes(servers.uniqueName("events"));
    }

    private Topic whole() {
        return servers.filledTopic("whole", records, 10_000);
    }

    private Topic fifth() {
        return servers.filledTopic("fifth", records / 5, 10_000);
    }
}
