package io.messagingfailure.e2e;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;

class MainJobTest {

    record Order(int id, boolean valid) {}

    static class OrderHandler {

        private final JdbcTemplate jdbc;

        OrderHandler(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @BatchHandler(name = "orders", topics = "${topic}")
        void handle(List<Order> orders) {
            jdbc.batchUpdate(
                    "insert into applied values (?)",
                    orders,
                    orders.size(),
                    (statement, order) -> statement.setInt(1, order.id()));
            List<Order> invalid =
                    orders.stream().filter(order -> !order.valid()).toList();
            if (!invalid.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(invalid);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL,on-failure,classic",
        "POSTGRESQL,always,consumer",
        "H2,on-failure,consumer",
        "H2,always,classic"
    })
    void onePercentOfPoisonLeavesExactlyTheRestApplied(TestDatabase database, String mode, String protocol) {
        try (TestApplication app = new TestApplication(database, 3)) {
            app.jdbc.execute("create table applied (id int)");
            TestKafka.send(IntStream.range(0, 10_000)
                    .mapToObj(i -> TestKafka.record(
                            app.topic, "key" + i % 1_000, "{\"id\":" + i + ",\"valid\":" + (i % 100 != 7) + "}"))
                    .toList());

            app.source(OrderHandler.class)
                    .with("messaging.inbox.mode=" + mode, "spring.kafka.consumer.properties.group.protocol=" + protocol)
                    .start();

            await().atMost(ofSeconds(30)).untilAsserted(() -> {
                assertThat(IntStream.range(0, 3)
                                .mapToLong(p -> TestKafka.committedOffset(app.group, app.topic, p))
                                .sum())
                        .isEqualTo(10_000);
                assertThat(app.count("messaging_inbox")).isZero();
            });
            assertThat(app.jdbc.queryForList("select id from applied order by id", Integer.class))
                    .isEqualTo(IntStream.range(0, 10_000)
                            .filter(i -> i % 100 != 7)
                            .boxed()
                            .toList());
            assertThat(app.count("messaging_dead_letter")).isEqualTo(100);
        }
    }
}
