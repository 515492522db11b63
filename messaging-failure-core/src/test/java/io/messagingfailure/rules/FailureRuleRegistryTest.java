package io.messagingfailure.rules;

import static io.messagingfailure.rules.Decision.BYPASS;
import static io.messagingfailure.rules.Decision.DEAD_LETTER;
import static io.messagingfailure.rules.Decision.DISCARD;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.rules.Decision.Retry;
import io.messagingfailure.rules.Decision.ScheduleRetry;
import io.messagingfailure.rules.Rule.Kind;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureRuleRegistryTest {

    private final FailureRuleRegistry rules = new FailureRuleRegistry();

    @Test
    void theDefaultSchedulesThreeRetriesAndThenDeadLetters() {
        Rule rule = rules.match(new IllegalStateException());

        assertThat(rule.kind()).isEqualTo(Kind.DEFAULT);
        assertThat(IntStream.range(0, 4).mapToObj(spent -> rule.decide(new Retries(0, spent, 0))))
                .containsExactly(
                        new ScheduleRetry(ofSeconds(1)),
                        new ScheduleRetry(ofSeconds(4)),
                        new ScheduleRetry(ofSeconds(16)),
                        DEAD_LETTER);
    }

    @Test
    void aRuleTakesItsStepsInOrder() {
        rules.on(IOException.class)
                .retry(ofMillis(50), ofMillis(250))
                .scheduleRetry(ofMinutes(1))
                .discard();
        Rule rule = rules.match(new FileNotFoundException());

        assertThat(rule.decide(Retries.NONE)).isEqualTo(new Retry(ofMillis(50)));
        assertThat(rule.decide(new Retries(1, 0, 0))).isEqualTo(new Retry(ofMillis(250)));
        assertThat(rule.decide(new Retries(2, 0, 0))).isEqualTo(new ScheduleRetry(ofMinutes(1)));
        assertThat(rule.decide(new Retries(0, 1, 0))).isEqualTo(DISCARD);
        assertThat(rule)
                .hasToString("java.io.IOException for all handlers: retry after [PT0.05S, PT0.25S], then"
                        + " schedule retries after [PT1M], then discard");
    }

    @Test
    void retriesWithoutAnEndDeadLetter() {
        rules.on(IOException.class).retry(Duration.ZERO);

        assertThat(rules.match(new IOException()).decide(new Retries(1, 0, 0))).isEqualTo(DEAD_LETTER);
    }

    @Test
    void onlyRulesThatEndAtOnceAreTrusted() {
        rules.on(IOException.class).isolateBatchMembers();
        rules.on(SQLException.class).deadLetter();
        rules.on(ArithmeticException.class).discard();
        rules.on(Error.class).scheduleRetry(ofSeconds(1)).deadLetter();
        rules.seal(none -> {}, new RetryDefaults(0, RetryDefaults.STANDARD.backoff(), Duration.ZERO), Map.of());

        assertThat(Stream.of(new IOException(), new SQLException(), new ArithmeticException())
                        .map(rules::match))
                .allMatch(Rule::isTrusted)
                .map(rule -> rule.decide(Retries.NONE))
                .containsExactly(DEAD_LETTER, DEAD_LETTER, DISCARD);
        assertThat(Stream.of(new Error(), new RuntimeException(), new TimeoutException())
                        .map(rules::match))
                .noneMatch(Rule::isTrusted);
    }

    @Test
    void bypassesCoverSubclassesAndCausesAndCombineWithOr() {
        rules.bypassFor(IOException.class)
                .bypassWhen(e -> "down".equals(e.getMessage()))
                .bypassWhen(e -> e instanceof Error);

        assertThat(Stream.of(new FileNotFoundException(), wrapped(new Exception("down")), wrapped(new Error())))
                .map(this::first)
                .containsOnly(BYPASS);
        assertThat(rules.match(new Exception("up")).kind()).isEqualTo(Kind.DEFAULT);
    }

    @Test
    void aConditionThatThrowsCountsAsFalse() {
        rules.bypassWhen(e -> e.getMessage().contains("down")).bypassWhen(e -> {
            throw new NoClassDefFoundError();
        });

        assertThat(rules.match(new Exception()).kind()).isEqualTo(Kind.DEFAULT);
    }

    @Test
    void eachLevelBeatsTheOnesBelowIt() {
        Throwable failure = new ConnectException();
        assertThat(rules.match("orders", failure).kind()).isEqualTo(Kind.TRANSIENT);
        rules.on(ConnectException.class).discard();
        assertThat(rules.match("orders", failure).kind()).isEqualTo(Kind.GLOBAL);
        rules.forHandler("orders").on(Exception.class).deadLetter();
        assertThat(rules.match("orders", failure).kind()).isEqualTo(Kind.HANDLER);
        assertThat(rules.match("other", failure).kind()).isEqualTo(Kind.GLOBAL);
        Throwable named = wrapped(ApplyItemException.deadLetterAndReplayOthers(failure, "item"));
        assertThat(rules.match("orders", named).kind()).isEqualTo(Kind.NAMED_ITEMS);
        rules.bypassFor(IOException.class);
        assertThat(rules.match("orders", named).kind()).isEqualTo(Kind.BYPASS);
    }

    @Test
    void aBypassIsTestedOnTheCauseOfEachItem() {
        rules.forHandler("orders").bypassFor(IOException.class);
        Throwable named = ApplyItemException.failAndAckOthers(
                List.of(new ItemFailure("a", new Exception()), new ItemFailure("b", wrapped(new IOException()))));

        assertThat(rules.match("orders", named).kind()).isEqualTo(Kind.BYPASS);
        assertThat(rules.match("other", named).kind()).isEqualTo(Kind.NAMED_ITEMS);
    }

    @Test
    void theSpecificRuleWinsThroughWrappersWhateverTheOrderOfTheRules() {
        rules.on(RuntimeException.class).deadLetter();
        rules.on(NumberFormatException.class).discard();
        rules.on(IllegalArgumentException.class).deadLetter();
        Throwable cause = new NumberFormatException();

        assertThat(first(wrapped(cause))).isEqualTo(DISCARD);
        assertThat(rules.match(wrapped(cause)).matched()).isSameAs(cause);
    }

    @Test
    void ofUnrelatedMatchesTheOutermostWins() {
        rules.on(IOException.class).deadLetter();
        rules.on(UncheckedIOException.class).discard();

        assertThat(first(new UncheckedIOException(new IOException()))).isEqualTo(DISCARD);
        assertThat(first(new IOException(new UncheckedIOException(new IOException()))))
                .isEqualTo(DEAD_LETTER);
    }

    @Test
    void aCycleOfCausesEnds() {
        Exception inner = new Exception();
        Exception outer = new Exception(inner);
        inner.initCause(outer);

        assertThat(rules.match(outer).kind()).isEqualTo(Kind.DEFAULT);
    }

    @Test
    void aPropertyBeatsJavaForTheSameType() {
        rules.on(IOException.class).deadLetter();
        rules.bypassFor(SQLException.class).probeIndividuallyAfter(2);
        seal(properties -> {
            properties.bypassFor(IOException.class).probeIndividuallyAfter(5);
            properties.on(SQLException.class).discard();
        });

        assertThat(first(new IOException())).isEqualTo(BYPASS);
        assertThat(first(new SQLException())).isEqualTo(DISCARD);
        assertThat(rules.attemptsBeforeProbing("orders")).isEqualTo(5);
    }

    @Test
    void probingIsOffUntilSetAndAHandlersOwnSettingWins() {
        assertThat(rules.attemptsBeforeProbing("orders")).isZero();
        rules.probeIndividuallyAfter(2);
        rules.forHandler("orders").probeIndividuallyAfter(3);

        assertThat(rules.attemptsBeforeProbing("orders")).isEqualTo(3);
        assertThat(rules.attemptsBeforeProbing("other")).isEqualTo(2);
    }

    @Test
    void contradictionsAreRefusedButRepeatsOfABypassAreNot() {
        rules.on(IOException.class).discard();
        rules.bypassFor(SQLException.class).bypassFor(SQLException.class).probeIndividuallyAfter(2);

        refused("keep one", () -> rules.on(IOException.class));
        refused("keep one", () -> rules.bypassFor(IOException.class));
        refused("keep one", () -> rules.on(SQLException.class));
        refused("both 2 and 3", () -> rules.probeIndividuallyAfter(3));
        refused("at least 1", () -> rules.probeIndividuallyAfter(0));
        refused("built-in rule", () -> rules.on(ApplyItemException.class));
        refused("built-in rule", () -> rules.bypassFor(ApplyItemException.class));
    }

    @Test
    void stepsOutOfOrderAndDelaysOutOfRangeAreRefused() {
        RuleBuilder rule = rules.on(IOException.class);
        refused("at least one delay", () -> rule.retry());
        refused("at least one delay", () -> rule.retry(ofMillis(-1)));
        refused("at least one delay", () -> rule.retry(ofMillis(1), null));
        refused("at least one delay", () -> rule.scheduleRetry(ofSeconds(Long.MAX_VALUE)));
        rule.scheduleRetry(ofSeconds(1));
        refused("in the order", () -> rule.retry(ofSeconds(1)));
        refused("in the order", () -> rule.scheduleRetry(ofSeconds(1)));
        refused("no other step", rule::isolateBatchMembers);
        rule.deadLetter();
        refused("in the order", rule::discard);
    }

    @Test
    void aRuleWithoutAStepIsRefused() {
        rules.forHandler("orders").on(IOException.class);

        refused("has no step", () -> seal(none -> {}));
    }

    @Test
    void anUnknownHandlerIsRefused() {
        rules.forHandler("ordres").bypassFor(IOException.class);

        refused("'ordres', but the handlers are [orders]", () -> seal(none -> {}));
    }

    @Test
    void nothingChangesOnceItIsSealed() {
        FailureRules own = rules.forHandler("orders");
        RuleBuilder unfinished = rules.on(IOException.class).retry(ofMillis(1));
        seal(none -> {});

        for (ThrowingCallable change : List.<ThrowingCallable>of(
                () -> rules.on(Error.class),
                () -> rules.bypassFor(Error.class),
                () -> rules.bypassWhen(e -> true),
                () -> rules.probeIndividuallyAfter(1),
                () -> rules.forHandler("orders"),
                () -> own.bypassFor(Error.class),
                unfinished::discard,
                () -> seal(none -> {}))) {
            assertThatIllegalStateException().isThrownBy(change).withMessageContaining("FailureRuleCustomizer");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 10_000, Integer.MAX_VALUE})
    void aLateDelayIsPositiveAndAtMostTheCap(int attempt) {
        for (double multiplier : new double[] {1, 1.5, 4, Double.MAX_VALUE}) {
            assertThat(new Backoff(ofMillis(1), multiplier, ofMinutes(5)).delay(attempt))
                    .isBetween(ofMillis(1), ofMinutes(5));
        }
        assertThat(rules.match(new ConnectException()).decide(new Retries(0, 0, attempt)))
                .isEqualTo(DEAD_LETTER);
    }

    @Test
    void aBackoffOutOfRangeIsRefused() {
        refused("A backoff needs", () -> new Backoff(Duration.ZERO, 2, ofSeconds(1)).delay(0));
        refused("A backoff needs", () -> new Backoff(ofSeconds(1), Double.NaN, ofSeconds(1)).delay(0));
        refused("A backoff needs", () -> new Backoff(ofSeconds(2), 2, ofSeconds(1)).delay(0));
        refused("A backoff needs", () -> new Backoff(ofSeconds(1), 2, ofSeconds(Long.MAX_VALUE)).delay(0));
    }

    private void seal(FailureRuleCustomizer properties) {
        rules.seal(properties, RetryDefaults.STANDARD, Map.of("orders", RetryDefaults.STANDARD));
    }

    private Decision first(Throwable failure) {
        return rules.match(failure).decide(Retries.NONE);
    }

    private static Throwable wrapped(Throwable cause) {
        return new RuntimeException(new IllegalStateException(cause));
    }

    private static void refused(String message, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
    }
}
