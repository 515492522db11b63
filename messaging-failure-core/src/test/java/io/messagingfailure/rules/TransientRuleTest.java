package io.messagingfailure.rules;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.HandlerTimeoutException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.NetworkException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatusCode;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.ResourceAccessException;

class TransientRuleTest {

    private final FailureRuleRegistry rules = new FailureRuleRegistry();

    static Stream<Throwable> passing() {
        return Stream.of(
                new ConnectException(),
                new NoRouteToHostException(),
                new SocketTimeoutException(),
                new HttpConnectTimeoutException("slow"),
                new UnknownHostException(),
                new UnresolvedAddressException(),
                new ResourceAccessException("broken"),
                new NetworkException(),
                new RejectedExecutionException(),
                new SQLTransientConnectionException(),
                new CannotAcquireLockException("locked"),
                new CannotGetJdbcConnectionException("down"),
                new CannotCreateTransactionException("down"));
    }

    static Stream<Throwable> lasting() {
        return Stream.of(
                new IOException("Connection refused"),
                new SQLException("timeout"),
                new DuplicateKeyException("twice"),
                new HandlerTimeoutException(ofSeconds(1)),
                new OutOfMemoryError());
    }

    @ParameterizedTest
    @MethodSource("passing")
    void itCoversFailuresThatPassAndTheirWrappers(Throwable failure) {
        assertThat(rules.match(failure).kind()).isEqualTo(Rule.Kind.TRANSIENT);
        assertThat(rules.match(new RuntimeException(failure)).matched()).isSameAs(failure);
    }

    @ParameterizedTest
    @MethodSource("lasting")
    void itGoesByTypeAndNeverByText(Throwable failure) {
        assertThat(rules.match(failure).kind()).isEqualTo(Rule.Kind.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource({
        "408,true",
        "429,true",
        "502,true",
        "503,true",
        "504,true",
        "500,false",
        "501,false",
        "404,false",
        "599,false"
    })
    void onlySomeHttpStatusesPass(int status, boolean passes) {
        Throwable failure = new HttpServerErrorException(HttpStatusCode.valueOf(status));

        assertThat(FailureRuleRegistry.isTransient(failure)).isEqualTo(passes);
    }

    @ParameterizedTest
    @CsvSource({"08006,true", "40001,true", "53300,true", "57P01,true", "58030,true", "42P01,false", "0,false"})
    void onlySomeSqlStatesPass(String state, boolean passes) {
        assertThat(FailureRuleRegistry.isTransient(new SQLException("text", state)))
                .isEqualTo(passes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"22001", "23505", "54000"})
    void aBadRowIsNotTransientWhateverWrapsIt(String state) {
        Throwable failure = new DataAccessResourceFailureException("wrapper", new SQLException("text", state));

        assertThat(rules.match(failure).kind()).isEqualTo(Rule.Kind.DEFAULT);
    }

    @Test
    void itRetriesUntilItsDelaysAddUpToAnHour() {
        Rule rule = rules.match(new ConnectException());
        Duration waited = Duration.ZERO;
        int spent = 0;
        while (rule.decide(new Retries(0, 3, spent)) instanceof Decision.ScheduleRetry retry) {
            waited = waited.plus(retry.delay());
            spent++;
        }

        assertThat(waited).isBetween(ofMinutes(60), ofMinutes(65));
        assertThat(rule.decide(new Retries(0, 0, spent))).isEqualTo(Decision.DEAD_LETTER);
    }
}
