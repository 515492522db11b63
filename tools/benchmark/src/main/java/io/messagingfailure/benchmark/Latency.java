package io.messagingfailure.benchmark;

import java.time.Duration;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;

/** Sends a thousand records a second, and notes how long each takes to commit. */
final class Latency {

    private static final int WARM_UP = 2_000;
    private static final int MEASURED = 10_000;

    final Topic topic;
    final Progress progress;

    private final Servers servers;
    private final long[] sentAt = new long[WARM_UP + MEASURED];
    private final long[] committedAt = new long[WARM_UP + MEASURED];

    Latency(Servers servers) {
        this.servers = servers;
        this.topic = servers.emptyTopic(servers.uniqueName("live"), sentAt.length, 10_000);
        this.progress = new Progress(orders -> orders.forEach(order -> committedAt[order.id()] = System.nanoTime()));
    }

    void send() {
        try (Producer<byte[], byte[]> producer = servers.producer(0)) {
            long start = System.nanoTime();
            for (int id = 0; id < sentAt.length; id++) {
                Progress.sleep(Duration.ofNanos(start + id * 1_000_000L - System.nanoTime()));
                sentAt[id] = System.nanoTime();
                Servers.send(producer, topic, id);
            }
        }
    }

    Progress.Result percentile99() {
        return Progress.Result.of(percentile99(id -> committedAt[id] - sentAt[id]) / 1e6);
    }

    static long percentile99(IntToLongFunction timeOfRecord) {
        return IntStream.range(WARM_UP, WARM_UP + MEASURED)
                .mapToLong(timeOfRecord)
                .sorted()
                .toArray()[MEASURED * 99 / 100];
    }
}
