package io.messagingfailure.adoption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Coalescing, deduplication and the breaker, from the annotation and the properties to the rows. */
class OptionalStepsTest {

    record Price(String id, int cents) {}

    static class Prices {
        final List<Integer> handled = new CopyOnWriteArrayList<>();

        @BatchHandler(topics = "${topic}", coalesceBy = "${coalesce:}", deduplicateBy = "${deduplicate:}")
        void handle(List<Price> prices) {
            List<Price> negative =
                    prices.stream().filter(price -> price.cents() < 0).toList();
            if (!negative.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(negative);
            }
            prices.forEach(price -> handled.add(price.cents()));
        }
    }

    private final Prices prices = new Prices();
    private final TestApplication app = new TestApplication(TestDatabase.POSTGRESQL, 1).bean("prices", prices);

    @AfterEach
    void close() {
        app.close();
    }

    @Test
    void onlyTheLastOfEachIdRunsAndTheOthersShareItsFate() {
        send(price("a", 1), price("b", 2), price(null, 3), price("a", 4), price("b", -5), price(null, 6));
        app.with("coalesce=value.id", "messaging.batch.size=6", "messaging.batch.max-wait=5s")
                .start();

        awaitOffset(6);
        assertThat(prices.handled).containsExactly(3, 4, 6);
        assertThat(app.jdbc.queryForList("select record_offset from messaging_dead_letter", Integer.class))
                .containsExactlyInAnyOrder(1, 4);
    }

    @Test
    void anIdIsRememberedThroughARestartUntilItIsPurged() {
        send(price("a", 1), price("a", 2), price(null, 3), price(null, 4));
        app.with("deduplicate=value.id").start();
        awaitOffset(4);
        app.close();

        send(price("a", 5), price("b", 6));
        app.with("messaging.handlers.prices.deduplication.retention=1ms").start();
        awaitOffset(6);
        app.close();

        app.start();
        await().until(() -> app.count("messaging_message_id") == 1);
        send(price("a", 7), price("b", 8));
        awaitOffset(8);
        assertThat(prices.handled).containsExactly(1, 3, 4, 6, 8);
    }

    @Test
    void theBreakerPausesTheHandlerAndLetsItGoOnLater() {
        send(price("a", -1), price("b", -2), price("c", -3), price("d", 4), price("e", 5));
        HandlerRunner runner = app.with(
                        "messaging.batch.size=4",
                        "messaging.dead-letter.breaker.failure-ratio=0.5",
                        "messaging.dead-letter.breaker.minimum-messages=4",
                        "messaging.dead-letter.breaker.pause=2s")
                .start()
                .getBean(HandlerRunners.class)
                .all()
                .get(0);

        await().until(() -> runner.status().state() == HandlerState.PAUSED);
        assertThat(runner.status().reason()).contains("share of messages failed");
        assertThat(prices.handled).containsExactly(4);

        awaitOffset(5);
        assertThat(prices.handled).containsExactly(4, 5);
    }

    private static String price(String id, int cents) {
        return "{\"id\":" + (id == null ? null : '"' + id + '"') + ",\"cents\":" + cents + "}";
    }

    private void send(String... values) {
        TestKafka.send(Stream.of(values)
                .map(value -> TestKafka.record(app.topic, null, value))
                .toList());
    }

    private void awaitOffset(int next) {
        await().until(() ->
                app.count("messaging_position where next_offset = " + next) == 1 && app.count("messaging_inbox") == 0);
    }
}
