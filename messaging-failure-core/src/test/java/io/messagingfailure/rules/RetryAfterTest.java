package io.messagingfailure.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;
import org.springframework.web.client.RestClientResponseException;

class RetryAfterTest {

    private static final Instant NOW = Instant.parse("2026-03-01T12:00:00Z");

    private final FailureRuleRegistry rules = new FailureRuleRegistry();

    private static RuntimeException reply(String retryAfter) {
        HttpHeaders headers = new HttpHeaders();
        headers.add(HttpHeaders.RETRY_AFTER, retryAfter);
        return new RestClientResponseException("", 429, "", headers, null, UTF_8);
    }

    private Duration delay(String handler, Throwable failure) {
        return rules.match(handler, new IllegalStateException(failure)).leastDelay(NOW);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30                              | 30000
            ' 030 '                         | 30000
            1.5                             | 1500
            301                             | 300000
            99999999999999999999999999      | 300000
            Sun, 01 Mar 2026 12:00:45 GMT   | 45000
            Sunday, 01-Mar-26 12:00:45 GMT  | 45000
            Sun Mar  1 12:00:45 2026        | 45000
            Fri, 31 Dec 9999 23:59:59 GMT   | 300000
            Sun, 01 Mar 2026 11:00:00 GMT   | 0
            -5                              | 0
            soon                            | 0
            ''                              | 0
            """)
    void theHeaderGivesSecondsOrADateUpToTheLongestBackoff(String header, long millis) {
        assertThat(delay("orders", reply(header))).isEqualTo(ofMillis(millis));
    }

    @Test
    void aReplyWithoutHeadersAsksForNothing() {
        assertThat(delay("orders", new RestClientResponseException("", 429, "", null, null, UTF_8)))
                .isZero();
    }

    @Test
    void theHandlersFunctionComesFirstAndThenTheNearestType() {
        rules.retryAfter(IOException.class, e -> ofSeconds(1)).retryAfter(EOFException.class, e -> ofSeconds(2));
        rules.forHandler("orders").retryAfter(IOException.class, e -> ofSeconds(3));

        assertThat(delay("other", new IOException())).isEqualTo(ofSeconds(1));
        assertThat(delay("other", new EOFException())).isEqualTo(ofSeconds(2));
        assertThat(delay("orders", new EOFException())).isEqualTo(ofSeconds(3));
    }

    @Test
    void aFunctionReplacesTheHeaderUnlessItHasNoAnswer() {
        rules.forHandler("long").retryAfter(RestClientResponseException.class, e -> ofHours(2));
        rules.forHandler("endless")
                .retryAfter(RestClientResponseException.class, e -> ChronoUnit.FOREVER.getDuration());
        rules.forHandler("past").retryAfter(RestClientResponseException.class, e -> ofSeconds(Long.MIN_VALUE));
        rules.forHandler("silent").retryAfter(RestClientResponseException.class, e -> null);
        rules.forHandler("broken")
                .retryAfter(RestClientResponseException.class, e -> Duration.parse(e.getStatusText()));

        assertThat(Stream.of("long", "endless", "past", "silent", "broken").map(handler -> delay(handler, reply("30"))))
                .containsExactly(ofHours(2), Backoff.LONGEST, Duration.ZERO, ofSeconds(30), ofSeconds(30));
    }

    @Test
    void twoFunctionsForOneTypeAreRefused() {
        rules.retryAfter(IOException.class, e -> ofSeconds(1));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> rules.retryAfter(IOException.class, e -> ofSeconds(2)))
                .withMessageContaining("keep one");
    }
}
