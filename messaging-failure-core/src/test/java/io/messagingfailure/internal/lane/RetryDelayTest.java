package io.messagingfailure.internal.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.rules.Backoff;
import io.messagingfailure.rules.RetryDefaults;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpHeaders;
import org.springframework.web.client.RestClientResponseException;

/** When a scheduled retry runs. */
class RetryDelayTest extends EngineTest {

    private final List<Long> calledAt = new ArrayList<>();

    private static RuntimeException reply(int status, String retryAfter) {
        HttpHeaders headers = new HttpHeaders();
        headers.add(HttpHeaders.RETRY_AFTER, retryAfter);
        return new RestClientResponseException("", status, "", headers, null, UTF_8);
    }

    private void alwaysThrow(RuntimeException failure) {
        world().script = (batch, write) -> {
            calledAt.add(world().clock.millis());
            throw failure;
        };
    }

    private void assertFirstDelays(int... seconds) {
        world().runUntil(() -> calledAt.size() > seconds.length, ofHours(1));
        for (int i = 0; i < seconds.length; i++) {
            assertThat(calledAt.get(i + 1) - calledAt.get(i)).isBetween(seconds[i] * 1_000L, seconds[i] * 1_100L + 100);
        }
    }

    @Test
    void retryAfterLengthensTheDelaysThatAreShorter() {
        alwaysThrow(reply(429, "30"));
        sendOne(Kind.HEALTHY);

        assertFirstDelays(30, 30, 30, 64);
    }

    @Test
    void retryAfterEndsAtTheLongestBackoff() {
        alwaysThrow(reply(503, "86400"));
        sendOne(Kind.HEALTHY);

        assertFirstDelays(300, 300);
    }

    @Test
    void retryAfterAppliesToTheDefaultRuleToo() {
        alwaysThrow(reply(403, "10"));
        Sent sent = sendOne(Kind.HEALTHY);

        assertFirstDelays(10, 10, 16);
        world().runFor(ofSeconds(1));
        assertThat(world().deadLetters()).containsExactly(sent);
    }

    @Test
    void aDelayFromTheExceptionLengthensThoseOfTheUsersRule() {
        setup.rules = rules -> rules.retryAfter(ArithmeticException.class, e -> ofMinutes(10))
                .on(ArithmeticException.class)
                .scheduleRetry(ofSeconds(1), ofMinutes(20));
        alwaysThrow(new ArithmeticException());
        sendOne(Kind.HEALTHY);

        assertFirstDelays(600, 1_200);
    }

    @Test
    void itemsThatFailedInOneCallWaitAsTheirCauseAsksAndShareTheirRetry() {
        world().script = (batch, write) -> {
            calledAt.add(world().clock.millis());
            throw ApplyItemException.failAndReplayOthers(batch.stream()
                    .map(work -> new ItemFailure(work, reply(429, "30")))
                    .toList());
        };
        send(5, Kind.HEALTHY);

        assertFirstDelays(30, 30);
        assertThat(callSizes()).containsOnly(5);
    }

    @Test
    void messagesThatFailedAloneComeBackAtDifferentTimesAndNeverEarly() {
        alwaysThrow(reply(429, "100"));
        send(9, Kind.HEALTHY);
        world().runFor(ofSeconds(1));
        long firstFailure = calledAt.get(0);
        calledAt.clear();

        world().runFor(ofSeconds(111));

        assertThat(calledAt).hasSize(9).allMatch(time -> time >= firstFailure + 100_000);
        assertThat(calledAt.get(8) - calledAt.get(0)).isGreaterThan(3_000);
    }

    @Test
    void theTransientRuleCountsTheDelaysThatWereReallyWaitedThroughARestart() {
        setup.retries = new RetryDefaults(3, new Backoff(ofSeconds(1), 1, ofMinutes(5)), ofMinutes(10));
        Sent sent = sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            if (batch.get(0).sent.equals(sent)) {
                calledAt.add(world().clock.millis());
                throw reply(429, "60");
            }
            batch.forEach(write);
        };
        IntStream.range(0, 70).forEach(i -> world().after(ofSeconds(5 + 10L * i), () -> sendOne(Kind.HEALTHY)));

        world().runFor(ofMinutes(5));
        world().nodes.get(0).stop();
        world().start();
        world().runFor(ofSeconds(299));
        assertThat(world().deadLetters()).isEmpty();

        world().runFor(ofSeconds(70));
        assertThat(world().deadLetters()).containsExactly(sent);
        assertThat(calledAt).hasSize(11);
    }
}
