package io.messagingfailure.clients;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.SentMessage;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class Resilience4jTest extends ClientTest {

    @Test
    void halfOfTheMessagesBehindAnOpenBreakerMakeNoDeadLetter() throws IOException {
        int port = server.refusing();
        CircuitBreaker breaker = CircuitBreaker.ofDefaults("prices");
        application.script = message -> {
            if (Integer.parseInt(message) % 2 == 0) {
                breaker.executeCheckedRunnable(() -> new Socket(MockServer.LOOPBACK, port).close());
            }
        };

        List<SentMessage> sent = messaging.sendBatch(
                "calls", IntStream.range(0, 600).mapToObj(String::valueOf).toList());
        messaging.advance(ofMinutes(2));

        assertThat(breaker.getMetrics().getNumberOfNotPermittedCalls()).isPositive();
        assertThat(sent).filteredOn(message -> message.fate() == Fate.WAITING).hasSize(300);
        application.script = message -> {};
        messaging.finishRetries();
        assertThat(sent).allMatch(message -> message.fate() == Fate.HANDLED);
    }

    @Test
    void aRateLimiterThatRefusesIsTransient() {
        RateLimiter limiter = RateLimiter.of(
                "prices",
                RateLimiterConfig.custom()
                        .limitForPeriod(1)
                        .limitRefreshPeriod(ofMinutes(10))
                        .timeoutDuration(Duration.ZERO)
                        .build());
        limiter.executeRunnable(() -> {});

        assertTransient(() -> limiter.executeRunnable(() -> {}));
    }

    @Test
    void aFullBulkheadIsTransient() {
        Bulkhead bulkhead = Bulkhead.of(
                "prices", BulkheadConfig.custom().maxConcurrentCalls(1).build());

        assertTransient(() -> bulkhead.executeRunnable(() -> bulkhead.executeRunnable(() -> {})));
    }

    @Test
    void whatAClosedBreakerLetsThroughIsJudgedAsItIs() {
        assertNotTransient(() -> CircuitBreaker.ofDefaults("prices").executeSupplier(() -> Integer.valueOf("text")));
    }
}
