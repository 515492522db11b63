package io.messagingfailure.rules;

import static java.util.Map.entry;

import io.messagingfailure.internal.clients.ClientProperty;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@code Retry-After} header of the reply that an HTTP client's exception carries. */
final class RetryAfter {

    private static final ClientProperty HEADER = new ClientProperty(Map.ofEntries(
            entry(
                    "co.elastic.clients.elasticsearch._types.ElasticsearchException",
                    "httpResponse()?.header('Retry-After')"),
            entry("co.elastic.clients.transport.TransportException", "response()?.header('Retry-After')"),
            entry(
                    "co.elastic.clients.transport.rest5_client.low_level.ResponseException",
                    "response.getHeader('Retry-After')"),
            entry("feign.FeignException", "responseHeaders()['Retry-After']"),
            // An application's own error decoder may pass on only the time, in milliseconds since the epoch.
            entry("feign.RetryableException", "responseHeaders()['Retry-After'] ?: retryAfter()"),
            entry("org.elasticsearch.client.ResponseException", "response.getHeader('Retry-After')"),
            entry(
                    "org.springframework.web.client.RestClientResponseException",
                    "responseHeaders?.getFirst('Retry-After')"),
            entry(
                    "org.springframework.web.reactive.function.client.WebClientResponseException",
                    "headers.getFirst('Retry-After')"),
            entry(
                    "software.amazon.awssdk.awscore.exception.AwsServiceException",
                    "awsErrorDetails()?.sdkHttpResponse()?.matchingHeaders('Retry-After')")));

    /** The standard allows no fraction, but some servers send one. */
    private static final Pattern SECONDS = Pattern.compile("\\d+(\\.\\d+)?");

    /** HTTP's date, and the two older forms that a recipient must accept. */
    private static final List<DateTimeFormatter> DATES = List.of(
            DateTimeFormatter.RFC_1123_DATE_TIME,
            DateTimeFormatter.ofPattern("EEEE, dd-MMM-yy HH:mm:ss 'GMT'", Locale.US)
                    .withZone(ZoneOffset.UTC),
            DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US).withZone(ZoneOffset.UTC));

    private RetryAfter() {}

    /** What the innermost reply with a valid header asks for, from zero to {@code max}. It is zero if there is none. */
    static Duration find(List<Throwable> chain, Instant now, Duration max) {
        for (int i = chain.size() - 1; i >= 0; i--) {
            Duration delay = read(HEADER.of(chain.get(i)), now);
            if (delay != null) {
                return delay.isNegative() ? Duration.ZERO : delay.compareTo(max) > 0 ? max : delay;
            }
        }
        return Duration.ZERO;
    }

    private static @Nullable Duration read(@Nullable Object header, Instant now) {
        if (header instanceof Collection<?> values) {
            return values.isEmpty() ? null : read(values.iterator().next(), now);
        }
        if (header instanceof Long time) {
            return Duration.between(now, Instant.ofEpochMilli(time));
        }
        return header instanceof String value ? parse(value.strip(), now) : null;
    }

    private static @Nullable Duration parse(String value, Instant now) {
        if (SECONDS.matcher(value).matches()) {
            return Duration.ofMillis(Math.round(Double.parseDouble(value) * 1_000));
        }
        for (DateTimeFormatter form : DATES) {
            try {
                return Duration.between(now, form.parse(value, Instant::from));
            } catch (DateTimeException ignored) {
                // It may have the next form.
            }
        }
        return null;
    }
}
