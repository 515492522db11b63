package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.H2;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Calls of one handler on many threads, with a real broker and real databases. */
class ParallelismTest {

    static class SingleMessages extends Scenario.Scripted {

        @BatchHandler(name = "${handler}", topics = "${topic}", parallelism = "${calls:32}")
        void handle(ConsumerRecord<String, String> record) throws Exception {
            run(List.of(record));
        }
    }

    /** Sends {@code key:number} to each key's partition. */
    private static String[] sendRounds(Scenario s, int partitions, int keys, int rounds) {
        String[] values = IntStream.range(0, keys * rounds)
                .mapToObj(i -> i % keys + ":" + i / keys)
                .toArray(String[]::new);
        s.send(IntStream.range(0, values.length)
                .mapToObj(i -> s.record(i % keys % partitions, "key" + i % keys, values[i]))
                .toList());
        return values;
    }

    private static void assertOnceAndInOrder(List<String> effects, String[] values) {
        Function<String, String> key = value -> value.split(":", 2)[0];
        assertThat(effects.stream().collect(Collectors.groupingBy(key)))
                .isEqualTo(Stream.of(values).collect(Collectors.groupingBy(key)));
    }

    @OnEachDatabase
    void moreCallsThanThePoolHasConnectionsRunAtOnceOnOnePartition(TestDatabase database) {
        try (Scenario s = new Scenario(database).withHandler(SingleMessages.class)) {
            CountDownLatch together = new CountDownLatch(32);
            s.script(delivery -> {
                together.countDown();
                assertThat(together.await(20, SECONDS)).isTrue();
                delivery.writeAllAndNamePoison();
            });
            String[] values = sendRounds(s, 1, 40, 5);
            s.sendKeyed("key3", "poison");

            s.start();

            s.awaitSettled(201);
            assertOnceAndInOrder(s.applied(), values);
            assertThat(s.deadValues()).containsExactly("poison");
            assertThat(s.calls).hasSize(201);
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void noKeyIsInTwoCallsAndNoMessageRunsTwiceWhileInstancesComeAndGo() {
        try (Scenario s = new Scenario(POSTGRESQL, 4).withHandler(SingleMessages.class)) {
            Set<String> inCall = ConcurrentHashMap.newKeySet();
            List<String> overlaps = new CopyOnWriteArrayList<>();
            Set<Integer> instances = ConcurrentHashMap.newKeySet();
            AtomicBoolean slow = new AtomicBoolean(true);
            s.script(delivery -> {
                String key = delivery.values().get(0).split(":", 2)[0];
                if (!inCall.add(key)) {
                    overlaps.add(key);
                }
                instances.add(delivery.instance());
                Thread.sleep(slow.get() ? 700 : 0);
                delivery.writeAll();
                inCall.remove(key);
            });
            String[] values = sendRounds(s, 4, 16, 60);

            ConfigurableApplicationContext first = s.start();
            eventually(() -> assertThat(instances).contains(1));
            s.start();
            eventually(() -> assertThat(instances).contains(2));
            first.close();
            slow.set(false);

            s.awaitSettled(values.length);
            assertThat(overlaps).isEmpty();
            assertOnceAndInOrder(s.applied(), values);
            assertThat(s.calls).hasSize(values.length);
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void workersThatIgnoreTheInterruptAreAbandonedAllAtOnceAndCommitNothing() {
        try (Scenario s = new Scenario(POSTGRESQL)
                .withHandler(SingleMessages.class)
                .with("calls=64", "messaging.batch.timeout=2s")) {
            Gate deaf = s.gate();
            Set<String> tried = ConcurrentHashMap.newKeySet();
            CountDownLatch returned = new CountDownLatch(64);
            s.script(delivery -> {
                if (tried.addAll(delivery.values())) {
                    deaf.pass();
                    try {
                        delivery.write("late");
                    } finally {
                        returned.countDown();
                    }
                }
                delivery.writeAll();
            });
            String[] values = sendRounds(s, 1, 64, 1);
            s.start();

            s.awaitSettled(64);
            deaf.open();

            eventually(() -> assertThat(returned.getCount()).isZero());
            assertThat(s.applied()).containsExactlyInAnyOrder(values);
            assertThat(s.logs.errors()).noneMatch(line -> line.contains("STUCK"));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aWorkerThatStopsItsHandlerDoesNotWaitForItsOwnCall() {
        try (Scenario s = new Scenario(H2).withHandler(SingleMessages.class)) {
            s.script(delivery -> {
                delivery.context().getBean(Handlers.class).stop(s.group);
                delivery.writeAll();
            });
            s.send("A");
            ConfigurableApplicationContext context = s.start();

            s.awaitApplied("A");
            Scenario.awaitState(context, HandlerState.NOT_STARTED);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void moreLanesThanPartitionsAreMentionedOnce() {
        try (Scenario s = new Scenario(H2, 2)) {
            s.with("messaging.handlers." + s.group + ".concurrency=3").send("A");

            s.start();

            s.awaitSettled(1);
            eventually(() -> assertThat(s.logs.all())
                    .filteredOn(line -> line.contains("1 of its lanes stay idle"))
                    .singleElement()
                    .asString()
                    .contains("parallelism"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0     | 1 | parallelism is 0
            10001 | 1 | parallelism is 10001
            2     | 3 | parallelism is 2
            """)
    void thePropertyBeatsTheAttributeAndIsChecked(int parallelism, int concurrency, String problem) {
        try (Scenario s = new Scenario(H2).withHandler(SingleMessages.class)) {
            String handler = "messaging.handlers." + s.group;
            s.with(handler + ".parallelism=" + parallelism, handler + ".concurrency=" + concurrency);

            assertThatException().isThrownBy(s::start).withStackTraceContaining(problem);
        }
    }
}
