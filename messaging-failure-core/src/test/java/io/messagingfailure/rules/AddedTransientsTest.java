package io.messagingfailure.rules;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.messagingfailure.ApplyItemException;
import java.io.EOFException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AddedTransientsTest {

    private final FailureRuleRegistry rules = new FailureRuleRegistry();

    private Rule.Kind kind(String handler, Throwable failure) {
        return rules.match(handler, new RuntimeException(failure)).kind();
    }

    private void seal(FailureRuleCustomizer properties) {
        RetryDefaults impatient = new RetryDefaults(3, RetryDefaults.STANDARD.backoff(), Duration.ZERO);
        rules.seal(properties, RetryDefaults.STANDARD, Map.of("orders", impatient, "other", RetryDefaults.STANDARD));
    }

    @Test
    void typesAndConditionsApplyToAllHandlersOrToOne() {
        rules.transientFor(IOException.class).transientWhen(e -> e instanceof ArithmeticException);
        rules.forHandler("orders").transientFor(LinkageError.class).transientWhen(e -> e instanceof AssertionError);

        assertThat(List.of(new EOFException(), new ArithmeticException()))
                .allMatch(failure -> kind("other", failure) == Rule.Kind.TRANSIENT);
        assertThat(List.of(new LinkageError(), new AssertionError()))
                .allMatch(failure -> kind("orders", failure) == Rule.Kind.TRANSIENT)
                .allMatch(failure -> kind("other", failure) == Rule.Kind.DEFAULT);
    }

    @Test
    void theyAreRetriedForAsLongAsTheirHandlerSays() {
        rules.transientFor(IOException.class);
        seal(none -> {});

        assertThat(rules.match("other", new IOException()).decide(new Retries(0, 3, 5)))
                .isEqualTo(new Decision.ScheduleRetry(ofMinutes(5)));
        assertThat(rules.match("orders", new IOException()).decide(Retries.NONE))
                .isEqualTo(Decision.DEAD_LETTER);
        assertThat(rules.match("orders", new IOException()).isTrusted()).isFalse();
    }

    @Test
    void theyCompeteWithRulesAtTheirOwnLevelAndLoseToABypass() {
        rules.on(Exception.class).deadLetter();
        rules.on(EOFException.class).discard();
        rules.on(SQLException.class).discard();
        rules.transientFor(IOException.class).bypassFor(ArithmeticException.class);
        rules.transientWhen(e -> e instanceof SQLException sql && "45000".equals(sql.getSQLState()));
        rules.forHandler("orders").transientFor(EOFException.class).transientFor(ArithmeticException.class);

        assertThat(kind("other", new IOException())).isEqualTo(Rule.Kind.TRANSIENT);
        assertThat(kind("other", new EOFException())).isEqualTo(Rule.Kind.GLOBAL);
        assertThat(kind("orders", new EOFException())).isEqualTo(Rule.Kind.TRANSIENT);
        assertThat(kind("other", new SQLException("", "45000"))).isEqualTo(Rule.Kind.TRANSIENT);
        assertThat(kind("other", new SQLException("", "45001"))).isEqualTo(Rule.Kind.GLOBAL);
        assertThat(kind("orders", new ArithmeticException())).isEqualTo(Rule.Kind.BYPASS);
    }

    @Test
    void aPropertyBeatsAJavaRule() {
        rules.on(IOException.class).discard();
        seal(properties -> properties.transientFor(IOException.class));

        assertThat(rules.match(new IOException()))
                .hasToString(
                        "java.io.IOException for all handlers, from a property: schedule retries for PT1H, then dead-letter");
    }

    @Test
    void aConditionThatThrowsIsPassedOver() {
        rules.transientWhen(e -> e.getCause().getCause() != null);

        assertThat(kind("orders", new IOException())).isEqualTo(Rule.Kind.DEFAULT);
    }

    @Test
    void contradictionsAndLateChangesAreRefused() {
        rules.transientFor(IOException.class).transientFor(IOException.class);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> rules.bypassFor(IOException.class))
                .withMessageContaining("keep one");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rules.on(IOException.class))
                .withMessageContaining("keep one");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rules.transientFor(ApplyItemException.class))
                .withMessageContaining("built-in rule");
        seal(none -> {});
        assertThatIllegalStateException().isThrownBy(() -> rules.transientFor(Error.class));
        assertThatIllegalStateException().isThrownBy(() -> rules.transientWhen(e -> true));
        assertThatIllegalStateException().isThrownBy(() -> rules.retryAfter(Error.class, e -> null));
    }
}
