package io.messagingfailure.benchmark;

import static io.messagingfailure.benchmark.Workload.Jvm.MAIN;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.benchmark.OrderHandler.Trouble;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Everything that is measured, in the order of a round. */
final class Workloads {

    private static final int HEAP_STEPS = 50;
    private static final String RETRIES = "messaging.dead-letter.max-retries=3";
    private static final String ALWAYS = "messaging.inbox.mode=always";
    private static final String DEDUPLICATION = "id=value.id";

    private final List<Workload> all = new ArrayList<>();
    private final Set<Runnable> warmedUp = new HashSet<>();
    private final Runnable warmUp = this::warmUp;
    private final Servers servers;
    private final Sink sink;
    private final Peer peer;
    private final Starter starter;
    private final int records;

    Workloads(Servers servers, int records) {
        this.servers = servers;
        this.records = records;
        this.sink = servers.newSink();
        this.peer = new Peer(servers, sink);
        this.starter = new Starter(servers, sink);
        all.addAll(new NetworkWorkloads(servers, starter, peer, new ParallelPeer(servers, sink), records).all());
        all.addAll(new Adoption(servers, sink).all(records));
        // What is compared runs close together, since the machine's speed drifts.
        rate("plain-sync", () -> peer.plainWithSyncCommits(whole()));
        rate("always", () -> healthy(whole(), ALWAYS));
        rate("opaque-late", () -> starter.run(whole(), starter.handler(Trouble.OPAQUE_LATE, 1_000)));
        rate("dedup", () -> healthy(whole(), DEDUPLICATION));
        rate("opaque", () -> starter.run(whole(), starter.handler(Trouble.OPAQUE, 1_000)));
        rate("plain", () -> peer.plain(whole(), new Progress(), () -> {}));
        rate("starter", () -> healthy(whole()));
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
        rate("peer-topic", () -> peer.withDeadLetterTopic(whole(), 100));
        rate("named", () -> starter.run(whole(), starter.handler(Trouble.NAMED, 100)));
        rate("peer-jdbc", () -> peer.withJdbcRecoverer(whole(), 100));
        rate("named-first", () -> starter.run(whole(), starter.handler(Trouble.NAMED_FIRST, 100)));
        all.addAll(new OutboxWorkloads(servers, sink, starter, peer, records).all());
        latencies();
        for (int lanes : new int[] {1, 2, 4}) {
            rate("lanes-" + lanes, () -> waiting(lanes, Trouble.NONE));
            rate("lanes-" + lanes + "-named", () -> waiting(lanes, Trouble.NAMED));
        }

        all.add(new Workload("heap", "MB", true, MAIN, warmUp, () -> heap(whole(), 500)));
        all.add(new Workload("heap-tenfold", "MB", true, MAIN, warmUp, () -> heap(tenfold(), 500)));
        all.add(new Workload("heap-big-batch", "MB", true, MAIN, warmUp, () -> heap(whole(), 5_000)));
        all.add(new Workload("heap-full-tables", "MB", true, MAIN, warmUp, () -> heapWithFullTables(0)));
        all.add(new Workload("heap-failed-keys", "MB", true, MAIN, warmUp, () -> heapWithFullTables(records)));
        all.add(new Workload(
                "idle",
                "queries/s",
                true,
                MAIN,
                warmUp,
                () -> starter.idle(servers.filledTopic("empty", 0, 1), ofSeconds(60))));
    }

    /** In {@code regex}, {@code +1ms} stands for itself. */
    List<Workload> matching(String regex) {
        List<Workload> matches = all.stream()
                .filter(workload -> workload.name().matches(regex.replace("+1ms", "\\+1ms")))
                .toList();
        if (matches.isEmpty()) {
            throw new IllegalArgumentException("No workload matches '" + regex + "'; they are "
                    + all.stream().map(Workload::name).toList());
        }
        return matches;
    }

    /** Runs a workload in this JVM, after its warm-up if that has not run yet. */
    Progress.Result runHere(String name) {
        Workload workload = all.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        if (warmedUp.add(workload.warmUp())) {
            workload.warmUp().run();
        }
        return workload.run().get();
    }

    /** Has the JIT compile the paths of both sides and of the broker. Small batches warm what runs once for each. */
    private void warmUp() {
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

    private void latencies() {
        all.add(new Workload("peer-latency", "ms", false, MAIN, warmUp, () -> {
            Latency latency = new Latency(servers);
            peer.plain(latency.topic, latency.progress, latency::send);
            return latency.percentile99();
        }));
        all.add(new Workload("latency", "ms", false, MAIN, warmUp, () -> {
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
        all.add(Workload.rate(name, MAIN, warmUp, run));
    }

    private Topic whole() {
        return servers.filledTopic("whole", records, 10_000);
    }

    private Topic tenfold() {
        return servers.filledTopic("tenfold", 10 * records, 10_000);
    }

    private Topic wide() {
        return servers.filledTopic("wide", records, 100_000);
    }

    private Topic distinct() {
        return servers.filledTopic("distinct", records, 10 * records);
    }

    private Topic fifth() {
        return servers.filledTopic("fifth", records / 5, 10_000);
    }

    private Topic tenth() {
        return servers.filledTopic("tenth", records / 10, 10_000);
    }
}
