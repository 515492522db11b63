package io.messagingfailure.benchmark;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.benchmark.OrderHandler.Trouble;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Everything that is measured, in the order of a round, and what each figure is compared with. */
final class Workloads {

    /** @param once whether one round says all, as the figure is no time */
    record Workload(String name, String unit, boolean once, Supplier<Progress.Result> run) {}

    /**
     * The ratio of two workloads.
     *
     * @param target the least ratio, or the most if {@code atMost}; NaN if there is none
     */
    record Comparison(String title, String workload, String baseline, double target, boolean atMost) {}

    private static final double NONE = Double.NaN;
    private static final int HEAP_STEPS = 50;
    private static final String RATE = "records/s";
    private static final String RETRIES = "messaging.dead-letter.max-retries=3";
    private static final String ALWAYS = "messaging.inbox.mode=always";
    private static final String DEDUPLICATION = "id=value.id";

    static final List<Comparison> COMPARISONS = List.of(
            new Comparison("No failures", "starter", "plain", 1.0, false),
            new Comparison("1% named poison, against a dead-letter topic", "named", "peer-topic", 2, false),
            new Comparison("1% named poison, against a JDBC recoverer", "named", "peer-jdbc", 1.2, false),
            new Comparison("0.1% opaque poison", "opaque", "plain", 0.5, false),
            new Comparison("0.1% opaque poison, thrown after the insert", "opaque-late", "plain", 0.5, false),
            new Comparison("1% retried after 1 s, named", "retry", "starter", 0.5, false),
            new Comparison("1% retried after 1 s, opaque", "retry-opaque", "starter", 0.5, false),
            new Comparison("inbox.mode: always", "always", "plain", 0.33, false),
            new Comparison("Deduplication by id", "dedup", "plain", 0.4, false),
            new Comparison("Replay", "replay", "starter", 0.25, false),
            new Comparison("Send to commit, 99th percentile", "latency", "peer-latency", 1.2, true),
            new Comparison("Full tables", "full-tables", "starter", 0.9, false),
            new Comparison("Full tables, with a million failed keys", "failed-keys", "starter", 0.9, false),
            new Comparison("Ten times the records, time per record", "starter", "tenfold", 1.2, true),
            new Comparison("Ten times the batch size, time per record", "starter", "big-batch", 1.2, true),
            new Comparison("No failures, against synchronous commits", "starter", "plain-sync", NONE, false),
            new Comparison("No failures, batches of 5,000", "big-batch", "plain-big-batch", NONE, false),
            new Comparison("No failures, two consumers", "two", "plain-two", NONE, false),
            new Comparison(
                    "Each record overtakes a dead letter of its own key", "overtake-each", "starter", NONE, false),
            new Comparison("1% named poison with a rollback", "named-first", "named", NONE, false),
            new Comparison("+1 ms: no failures", "starter+1ms", "plain+1ms", NONE, false),
            new Comparison(
                    "+1 ms: named poison, against a dead-letter topic", "named+1ms", "peer-topic+1ms", NONE, false),
            new Comparison("+1 ms: named poison, against a JDBC recoverer", "named+1ms", "peer-jdbc+1ms", NONE, false),
            new Comparison("+1 ms: opaque poison", "opaque+1ms", "plain+1ms", NONE, false));

    final List<Workload> all = new ArrayList<>();
    private final List<Workload> overNetwork = new ArrayList<>();
    private final Servers servers;
    private final Sink sink;
    private final Peer peer;
    private final Starter starter;
    private final Map<String, Topic> topics = new HashMap<>();
    private final int records;

    Workloads(Servers servers, int records) {
        this.servers = servers;
        this.records = records;
        this.sink = servers.newSink();
        this.peer = new Peer(servers, sink);
        this.starter = new Starter(servers, sink);
        // What is compared runs close together, since the machine's speed drifts.
        rate("plain-sync", () -> peer.plainWithSyncCommits(whole()));
        rate("always", () -> healthy(whole(), ALWAYS));
        rate("opaque-late", () -> starter.run(whole(), starter.handler(Trouble.OPAQUE_LATE, 1_000)));
        rate("dedup", () -> healthy(whole(), DEDUPLICATION));
        headline("opaque", () -> starter.run(whole(), starter.handler(Trouble.OPAQUE, 1_000)));
        headline("plain", () -> peer.plain(whole(), new Progress(), () -> {}));
        headline("starter", () -> healthy(whole()));
        rate("full-tables", () -> starter.withFullTables(whole(), 0, progress -> {}));
        rate("failed-keys", () -> starter.withFullTables(whole(), records, progress -> {}));
        rate("overtake-each", () -> starter.withFullTables(distinct(), 0, progress -> {}));
        rate("retry", () -> starter.run(wide(), starter.handler(Trouble.NAMED_FOR_A_SECOND, 100), RETRIES));
        rate("replay", () -> starter.replay(tenth()));
        rate("tenfold", () -> healthy(tenfold()));
        rate("big-batch", () -> healthy(whole(), "spring.kafka.consumer.max-poll-records=5000"));
        rate("plain-big-batch", () -> peer.plainInBatchesOf(whole(), 5_000));
        rate("two", () -> healthy(whole(), "messaging.handlers.orders.concurrency=2"));
        rate("plain-two", () -> peer.plainWithConsumers(whole(), 2));
        rate("retry-opaque", () -> starter.run(wide(), starter.handler(Trouble.OPAQUE_FOR_A_SECOND, 100), RETRIES));
        headline("peer-topic", () -> peer.withDeadLetterTopic(whole(), 100));
        headline("named", () -> starter.run(whole(), starter.handler(Trouble.NAMED, 100)));
        headline("peer-jdbc", () -> peer.withJdbcRecoverer(whole(), 100));
        rate("named-first", () -> starter.run(whole(), starter.handler(Trouble.NAMED_FIRST, 100)));
        latencies();
        all.addAll(overNetwork);
        for (int lanes : new int[] {1, 2, 4}) {
            rate("lanes-" + lanes, () -> waiting(lanes, Trouble.NONE));
            rate("lanes-" + lanes + "-named", () -> waiting(lanes, Trouble.NAMED));
        }

        all.add(new Workload("heap", "MB", true, () -> heap(whole(), 500)));
        all.add(new Workload("heap-tenfold", "MB", true, () -> heap(tenfold(), 500)));
        all.add(new Workload("heap-big-batch", "MB", true, () -> heap(whole(), 5_000)));
        all.add(new Workload("heap-full-tables", "MB", true, () -> heapWithFullTables(0)));
        all.add(new Workload("heap-failed-keys", "MB", true, () -> heapWithFullTables(records)));
        all.add(new Workload("idle", "queries/s", true, () -> starter.idle(topic("empty", 0, 1), ofSeconds(60))));
    }

    List<Workload> matching(String regex) {
        List<Workload> matches =
                all.stream().filter(workload -> workload.name().matches(regex)).toList();
        if (matches.isEmpty()) {
            throw new IllegalArgumentException("No workload matches '" + regex + "'; they are "
                    + all.stream().map(Workload::name).toList());
        }
        return matches;
    }

    /** Has the JIT compile the paths of both sides and of the broker. Small batches warm what runs once for each. */
    void warmUp() {
        peer.plainInBatchesOf(fifth(), 10);
        healthy(fifth(), "spring.kafka.consumer.max-poll-records=10");
        for (int i = 0; i < 2; i++) {
            peer.plain(fifth(), new Progress(), () -> {});
            peer.withDeadLetterTopic(fifth(), 100);
            peer.withJdbcRecoverer(fifth(), 100);
            starter.run(fifth(), starter.handler(Trouble.NAMED, 100));
            starter.run(fifth(), starter.handler(Trouble.OPAQUE, 1_000));
            starter.run(tenth(), starter.handler(Trouble.NAMED_FOR_A_SECOND, 100), RETRIES);
            healthy(fifth(), ALWAYS, DEDUPLICATION);
            starter.replay(tenth());
            healthy(fifth());
        }
    }

    /** A workload that also runs with a millisecond in each round trip to the database. */
    private void headline(String name, Supplier<Progress.Result> run) {
        rate(name, run);
        overNetwork.add(new Workload(name + "+1ms", RATE, false, () -> {
            Wire.delay = ofMillis(1);
            Progress.Result result = run.get();
            Wire.delay = Duration.ZERO;
            return result;
        }));
    }

    private void latencies() {
        all.add(new Workload("peer-latency", "ms", false, () -> {
            Latency latency = new Latency(servers);
            peer.plain(latency.topic, latency.progress, latency::send);
            return latency.percentile99();
        }));
        all.add(new Workload("latency", "ms", false, () -> {
            Latency latency = new Latency(servers);
            starter.run(latency.topic, new OrderHandler(sink, latency.progress, Trouble.NONE, 0), latency::send);
            return latency.percentile99();
        }));
    }

    private Progress.Result healthy(Topic topic, String... properties) {
        return starter.run(topic, starter.handler(Trouble.NONE, 0), properties);
    }

    private Progress.Result waiting(int lanes, Trouble trouble) {
        OrderHandler handler = starter.handler(trouble, 100);
        handler.waits = ofMillis(5);
        return starter.run(fifth(), handler, "messaging.handlers.orders.concurrency=" + lanes);
    }

    private Progress.Result heap(Topic topic, int batchSize) {
        OrderHandler handler = starter.handler(Trouble.NONE, 0);
        return heap(
                topic,
                sample -> starter.run(
                        topic,
                        handler,
                        () -> sample.accept(handler.progress),
                        "spring.kafka.consumer.max-poll-records=" + batchSize));
    }

    private Progress.Result heapWithFullTables(int otherKeys) {
        return heap(whole(), sample -> starter.withFullTables(whole(), otherKeys, sample));
    }

    /** The most live heap after each fiftieth of a run, over what was live before it. */
    private static Progress.Result heap(Topic topic, Consumer<Consumer<Progress>> run) {
        long before = liveHeap();
        AtomicLong most = new AtomicLong();
        run.accept(progress -> LongStream.range(1, HEAP_STEPS).forEach(step -> {
            Progress.await(() -> progress.committed() >= step * topic.records() / HEAP_STEPS);
            most.accumulateAndGet(liveHeap(), Math::max);
        }));
        return Progress.Result.of((most.get() - before) / 1e6);
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(
                        pool -> pool.getName().contains("Old") ? pool.getUsage().getUsed() : 0)
                .sum();
    }

    private void rate(String name, Supplier<Progress.Result> run) {
        all.add(new Workload(name, RATE, false, run));
    }

    private Topic whole() {
        return topic("whole", records, 10_000);
    }

    private Topic tenfold() {
        return topic("tenfold", 10 * records, 10_000);
    }

    private Topic wide() {
        return topic("wide", records, 100_000);
    }

    private Topic distinct() {
        return topic("distinct", records, 10 * records);
    }

    private Topic fifth() {
        return topic("fifth", records / 5, 10_000);
    }

    private Topic tenth() {
        return topic("tenth", records / 10, 10_000);
    }

    private Topic topic(String name, int size, int keys) {
        return topics.computeIfAbsent(name, unused -> servers.filledTopic(name, size, keys));
    }
}
