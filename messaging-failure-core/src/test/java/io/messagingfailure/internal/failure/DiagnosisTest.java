package io.messagingfailure.internal.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.StoredTrace;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.web.client.HttpServerErrorException;

class DiagnosisTest {

    private static final String MARKER = "marker-in-payload";

    @Test
    void theRootCauseSurvivesHugeMessagesAndDeepStacks() {
        Throwable failure = new SQLException("x".repeat(1 << 20) + "\0", "22001");
        for (int i = 0; i < 5; i++) {
            failure = new IllegalStateException("y".repeat(1 << 20), failure);
            failure.setStackTrace(
                    Collections.nCopies(5_000, new StackTraceElement("shop.Deep" + i, "call", "Deep.java", 1))
                            .toArray(StackTraceElement[]::new));
        }

        Failure described = new Diagnosis(failure, Instant.EPOCH).full();

        assertThat(described.rootCauseType()).isEqualTo("java.sql.SQLException");
        assertThat(described.message()).hasSize(Failure.MAX_MESSAGE_LENGTH).endsWith("...");
        assertThat(described.stackTrace())
                .hasSizeLessThanOrEqualTo(Failure.MAX_STACK_TRACE_LENGTH)
                .contains("Caused by: java.sql.SQLException", "... 4940 more");
    }

    @Test
    void theFrameIsTheInnermostCausesFirstOutsideLibraries() {
        Exception root = new NumberFormatException();
        root.setStackTrace(new StackTraceElement[] {
            frame("java.lang.Integer"), frame("shop.Prices$$SpringCGLIB$$0"), frame("shop.Prices"), frame("shop.Orders")
        });
        Exception outer = new IllegalStateException(root);
        outer.setStackTrace(new StackTraceElement[] {frame("shop.Orders")});

        assertThat(new Diagnosis(outer, Instant.EPOCH).full().frame()).isEqualTo("shop.Prices.run");
    }

    @Test
    void theTraceEndsWhereTheLaneCalledTheApplication() {
        Exception failure = new IllegalStateException();
        failure.setStackTrace(new StackTraceElement[] {
            frame("shop.Orders"),
            frame("java.lang.reflect.Method"),
            frame("io.messagingfailure.internal.kafka.handler.HandlerMethod"),
            frame(Caller.class.getName()),
            frame("java.lang.Thread")
        });

        assertThat(new Diagnosis(failure, Instant.EPOCH).full().stackTrace().lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("shop.Orders.run");
    }

    @Test
    void aTraceThatIsRenderedLaterShowsTheExceptionAsItWasJudged() {
        Exception reused = new IllegalStateException("why");
        reused.setStackTrace(new StackTraceElement[] {frame("shop.Orders")});
        Diagnosis diagnosis = new Diagnosis(reused, Instant.EPOCH);

        reused.setStackTrace(new StackTraceElement[] {frame("shop.Prices")});

        assertThat(diagnosis.full().stackTrace()).contains("shop.Orders").doesNotContain("shop.Prices");
        assertThat(diagnosis.brief()).isEqualTo(diagnosis.full().withText("why", ""));
    }

    @Test
    void aHugeMessageIsNotHeldUntilItsBatchEnds() {
        Exception failure = new IllegalStateException("x".repeat(1 << 20));
        WeakReference<String> message = new WeakReference<>(failure.getMessage());
        Diagnosis diagnosis = new Diagnosis(failure, Instant.EPOCH);

        failure = null;
        System.gc();

        assertThat(message.refersTo(null)).isTrue();
        assertThat(diagnosis.full().stackTrace()).contains("xxx");
    }

    @Test
    void aCycleOfCausesEnds() {
        Exception first = new IllegalStateException();
        first.initCause(new IllegalArgumentException(first));

        assertThat(new Diagnosis(first, Instant.EPOCH).full().rootCauseType())
                .isEqualTo("java.lang.IllegalArgumentException");
    }

    @Test
    void whatIsLoggedQuotesNoMessage() {
        Exception failure = new IllegalStateException(MARKER, new SQLException(MARKER, "23505"));

        assertThat(Failures.summaryWithFrames(failure))
                .startsWith("java.lang.IllegalStateException, caused by java.sql.SQLException (SQL state 23505)")
                .doesNotContain(MARKER);
    }

    private static StackTraceElement frame(String type) {
        return new StackTraceElement(type, "run", null, 1);
    }

    @Test
    void aStoredTraceGivesTheChainWithItsCodesAndOnlyItsRootMessageQuotes() {
        Exception root =
                new SQLException("column \"secret\" does not exist\nCaused by: secret\n\t(SQL state secret)", "42703");
        root.setStackTrace(
                new StackTraceElement[] {frame("org.postgresql.Query"), frame("shop.Orders"), frame("shop.Main")});
        Exception reply = new HttpServerErrorException(HttpStatus.BAD_GATEWAY, "secret");
        reply.initCause(root);

        StoredTrace trace = new StoredTrace(new Diagnosis(reply, Instant.EPOCH).full());

        assertThat(trace.summary())
                .isEqualTo(Failures.summary(reply))
                .endsWith("(HTTP status 502), caused by java.sql.SQLException (SQL state 42703)");
        assertThat(trace.rootFrames())
                .contains("org.postgresql.Query", "shop.Orders")
                .doesNotContain("shop.Main");
        assertThat(trace.withoutMessages())
                .contains("(SQL state 42703)", "shop.Main")
                .doesNotContain("secret");
        assertThat(trace.rootMessage()).isEqualTo(root.getMessage());
    }
}
