package io.messagingfailure.e2e;

import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.support.Suite;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parallel calls on a pool that has fewer connections. */
@Execution(CONCURRENT)
class PoolTest {

    private static String[] sendToOwnKeys(Scenario s, int count) {
        String[] values = IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
        s.send(IntStream.range(0, count)
                .mapToObj(i -> s.record(0, "key" + i, values[i]))
                .toList());
        return values;
    }

    @Test
    @Tag(Suite.SLOW)
    void theTimeInTheQueueDoesNotCountTowardsTheTimeout() {
        try (Scenario s = new Scenario(POSTGRESQL)
                .withHandler(ParallelismTest.SingleMessages.class)
                .with("messaging.jdbc.max-connections=1", "messaging.batch.timeout=2s")) {
            s.script(delivery -> {
                delivery.writeAll();
                Thread.sleep(120);
            });
            String[] values = sendToOwnKeys(s, 32);

            s.start();

            s.awaitSettled(32);
            assertThat(s.applied()).containsExactlyInAnyOrder(values);
            assertThat(s.calls).hasSize(32);
        }
    }

    @Test
    @Tag(Suite.SLOW)
    void whatAHandlerMakesOfAnExhaustedPoolBlamesNoMessage() {
        try (Scenario s = new Scenario(POSTGRESQL)
                .withRules(rules -> rules.on(IllegalStateException.class).deadLetter())
                .with(
                        "spring.datasource.hikari.maximum-pool-size=2",
                        "spring.datasource.hikari.connection-timeout=1000")) {
            AtomicInteger attempts = new AtomicInteger();
            s.script(delivery -> {
                int attempt = attempts.incrementAndGet();
                if (attempt > 2) {
                    delivery.writeAll();
                    return;
                }
                HikariDataSource pool = delivery.context().getBean(HikariDataSource.class);
                try (Connection first = pool.getConnection();
                        Connection second = pool.getConnection()) {
                    assertThat(first).isNotSameAs(second);
                    delivery.writeAll();
                } catch (RuntimeException e) {
                    if (attempt == 1) {
                        throw new IllegalStateException("The order is invalid");
                    }
                }
            });
            s.send("A");

            s.start();

            s.awaitSettled(1);
            assertThat(s.applied()).containsExactly("A");
            assertThat(attempts).hasValue(3);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void jpaRunsMoreCallsThanConnectionsWithTheSettingThatTheStartUpNames(boolean lazy) {
        try (Scenario s = new Scenario(POSTGRESQL).withHandler(ParallelismTest.SingleMessages.class)) {
            s.app.source(TransactionTest.Jpa.class);
            s.with("spring.datasource.connection-fetch=" + (lazy ? "lazy" : "eager"));
            CountDownLatch together = new CountDownLatch(lazy ? 32 : 1);
            s.script(delivery -> {
                together.countDown();
                assertThat(together.await(20, SECONDS)).isTrue();
                delivery.writeAll();
            });
            String[] values = sendToOwnKeys(s, 32);

            s.start();

            s.awaitSettled(32);
            assertThat(s.applied()).containsExactlyInAnyOrder(values);
            assertThat(s.calls).hasSize(32);
            assertThat(s.logs.about("spring.datasource.connection-fetch=lazy")).hasSize(lazy ? 0 : 1);
        }
    }
}
