package io.messagingfailure.benchmark;

import static io.messagingfailure.benchmark.Workload.Jvm.MAIN;
import static io.messagingfailure.benchmark.Workload.Jvm.SMALL;
import static io.messagingfailure.benchmark.Workload.Jvm.SMALL_OLD_CLIENT;
import static io.messagingfailure.benchmark.Workload.overNetwork;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;

import io.messagingfailure.benchmark.OrderHandler.Trouble;
import java.util.List;

/** The workloads with the database a millisecond away. Each takes five to ten seconds with a million {@code records}. */
record NetworkWorkloads(Servers servers, Starter starter, Peer peer, ParallelPeer parallel, int records) {

    private static final int KEYS = 5_000;

    List<Workload> all() {
        Runnable warmParallel = () -> parallel.run(noWait(records / 40, 64));
        Runnable warmWorkers = () -> starter.run(noWait(records / 40, 64));
        Runnable warmSerial = () -> {
            peer.transactional(noWait(records / 100, 1));
            starter.run(noWait(records / 100, 1));
        };
        Runnable warmBatches = () -> {
            peer.transactional(fifth(), 40);
            starter.run(fifth(), starter.handler(Trouble.NONE, 0), "spring.kafka.consumer.max-poll-records=40");
            peer.transactional(fifth(), 500);
            starter.run(fifth(), starter.handler(Trouble.OPAQUE, 1_000));
        };
        Runnable warmNamed = () -> {
            peer.withDeadLetterTopic(fifth(), 100);
            peer.withJdbcRecoverer(fifth(), 100);
            starter.run(fifth(), starter.handler(Trouble.NAMED, 100));
        };
        return List.of(
                overNetwork("slow-peer", SMALL_OLD_CLIENT, warmParallel, () -> parallel.run(slow(0))),
                overNetwork("slow", SMALL, warmWorkers, () -> starter.run(slow(0))),
                overNetwork("slow-failing", SMALL, warmWorkers, () -> starter.run(slow(100))),
                overNetwork("wide-peer", SMALL_OLD_CLIENT, warmParallel, () -> parallel.run(wide())),
                overNetwork("wide", SMALL, warmWorkers, () -> starter.run(wide())),
                overNetwork("serial-peer", MAIN, warmSerial, () -> peer.transactional(noWait(records / 500, 1))),
                overNetwork("serial", MAIN, warmSerial, () -> starter.run(noWait(records / 500, 1))),
                overNetwork("plain", MAIN, warmBatches, () -> peer.plain(half(), new Progress(), () -> {})),
                overNetwork("starter", MAIN, warmBatches, () -> starter.run(half(), starter.handler(Trouble.NONE, 0))),
                overNetwork("transactional", MAIN, warmBatches, () -> peer.transactional(half(), 500)),
                overNetwork(
                        "opaque",
                        MAIN,
                        warmBatches,
                        () -> starter.run(fifth(), starter.handler(Trouble.OPAQUE, 1_000))),
                overNetwork("peer-topic", MAIN, warmNamed, () -> peer.withDeadLetterTopic(fifth(), 100)),
                overNetwork("named", MAIN, warmNamed, () -> starter.run(fifth(), starter.handler(Trouble.NAMED, 100))),
                overNetwork("peer-jdbc", MAIN, warmNamed, () -> peer.withJdbcRecoverer(fifth(), 100)));
    }

    private Job slow(int failOneIn) {
        return new Job(topicOf(records / 100), ofMillis(50), 64, 10, failOneIn);
    }

    private Job wide() {
        return new Job(topicOf(records / 25), ofMillis(200), 1_024, 30, 0);
    }

    private Job noWait(int size, int atOnce) {
        return new Job(topicOf(size), ZERO, atOnce, 10, 0);
    }

    private Topic topicOf(int size) {
        return servers.filledTopic("single" + size + "-", size, KEYS);
    }

    private Topic half() {
        return servers.filledTopic("half", records / 2, 10_000);
    }

    private Topic fifth() {
        return servers.filledTopic("fifth", records / 5, 10_000);
    }
}
