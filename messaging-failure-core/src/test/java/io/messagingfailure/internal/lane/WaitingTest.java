package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.OnBypass;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import io.messagingfailure.simulation.SimHandler.Outage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Bypass, the transient rule, release, the breaker, and the store's own failures. */
class WaitingTest extends EngineTest {

    @Test
    void twentyBypassedFailuresSpendNoRetryAndMoveNothing() {
        Sent poison = sendOne(Kind.OPAQUE);
        world().outage = Outage.BYPASSED;
        world().runUntil(() -> poison.runs == 20, ofMinutes(10));
        assertThat(world().inKafka()).isEqualTo(1);
        assertThat(world().count(LaneListener.Count.BYPASSED)).isEqualTo(20);
        assertThat(status().state()).isEqualTo(HandlerState.PAUSED);

        world().outage = Outage.NONE;
        settle();

        assertThat(poison.runs).isEqualTo(24);
        assertThat(status()).isEqualTo(Status.RUNNING);
    }

    @Test
    void anyOfSeveralBypassConditionsPauses() {
        setup.rules = rules ->
                rules.bypassWhen(e -> e instanceof ArithmeticException).bypassWhen(e -> "down".equals(e.getMessage()));
        Sent sent = sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            throw sent.runs % 2 == 0 ? new ArithmeticException() : new IllegalStateException("down");
        };

        world().runFor(ofMinutes(5));

        assertThat(world().count(LaneListener.Count.BYPASSED))
                .isEqualTo(sent.runs)
                .isGreaterThan(10);
        assertThat(world().inKafka()).isEqualTo(1);
    }

    @Test
    void anInterceptorThatFailsSlowlyLeavesMostOfTheTimeToHealthyTraffic() {
        setup.interceptor = letter -> {
            world().clock.advance(30_000);
            throw new IllegalStateException();
        };
        send(10, Kind.NAMED);
        send(50_000, Kind.HEALTHY);

        world().runFor(ofSeconds(35));

        assertThat(world().applied()).hasSize(50_000);
    }

    @Test
    void anErrorWhileWritingDeadLettersLosesNoneOfThem() {
        setup.interceptor = new DeadLetterInterceptor() {
            private boolean thrown;

            @Override
            public DeadLetter intercept(DeadLetter letter) {
                if (!thrown) {
                    thrown = true;
                    throw new OutOfMemoryError();
                }
                return letter;
            }
        };
        List<Sent> poison = send(3, Kind.NAMED);

        world().runFor(ofSeconds(5));

        assertThat(world().deadLetters()).isEqualTo(poison);
    }

    @Test
    void inAlwaysModeRecordsReachTheInboxDuringABypass() {
        setup.inboxAlways = true;
        world().outage = Outage.BYPASSED;
        send(2_000, Kind.HEALTHY);

        world().runFor(ofSeconds(1));

        assertThat(world().inbox()).hasSize(2_000);
        world().outage = Outage.NONE;
        settle();
    }

    @ParameterizedTest
    @CsvSource({"STOP_HANDLER,false", "STOP_APPLICATION,true"})
    void aBypassStopsIfToldTo(OnBypass onBypass, boolean stopsApplication) {
        setup.onBypass = onBypass;
        world().outage = Outage.BYPASSED;
        sendOne(Kind.HEALTHY);

        world().runFor(ofSeconds(5));

        assertThat(world().stops).extracting(StopException::stopsApplication).containsExactly(stopsApplication);
        assertThat(world().inKafka()).isEqualTo(1);
    }

    @Test
    void aFailureDuringShutdownBlamesNobody() {
        sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            world().nodes.get(0).beginStop();
            throw new SimHandler.Invalid();
        };

        world().runFor(ofSeconds(5));
        world().nodes.get(0).stop();

        assertThat(world().calls).hasSize(1);
        assertThat(world().inKafka()).isEqualTo(1);
    }

    @Test
    void losingTheStoreBeatsTheUsersRuleForDatabaseErrors() {
        setup.rules = rules -> rules.on(SQLException.class).deadLetter();
        sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            world().script = null;
            world().databaseDown = true;
            world().after(ofMillis(1), () -> world().databaseDown = false);
            throw new SQLException("gone", "08006");
        };

        settle();

        assertThat(world().applied()).hasSize(1);
        assertThat(world().count(LaneListener.Count.BYPASSED)).isEqualTo(1);
    }

    @Test
    void theTransientRuleGivesUpAfterAnHourInWhichOthersSucceed() {
        Sent sent = sendOne(Kind.HEALTHY);
        world().outage = Outage.REFUSED;
        world().outageHits = sent::equals;
        world().runFor(ofHours(2));
        for (int minute = 1; minute <= 66; minute++) {
            sendOne(Kind.HEALTHY);
            world().runFor(ofMinutes(1));
            assertThat(minute > 54 || world().deadLetters().isEmpty()).isTrue();
        }
        assertThat(world().deadLetters()).containsExactly(sent);
    }

    @Test
    void anUnclassifiedOutageCostsTheThresholdOnceAfterAnHourEvenWithRestarts() {
        world().outage = Outage.UNCLASSIFIED;
        send(100, Kind.HEALTHY);
        Stream.of(30, 90)
                .forEach(minute -> world().after(
                                ofMinutes(minute), () -> world().nodes.get(0).kill()));

        world().runFor(ofMinutes(59));
        assertThat(world().deadLetters()).isEmpty();
        world().runFor(ofMinutes(2));
        assertThat(world().deadLetters()).hasSize(10);
        world().runFor(ofHours(5));
        assertThat(world().deadLetters()).hasSize(10);
    }

    @Test
    void eachReleaseOfASuspendedLaneFreesTheThreshold() {
        world().outage = Outage.UNCLASSIFIED;
        send(100, Kind.HEALTHY);
        for (int releases = 1; releases <= 3; releases++) {
            world().runFor(ofMinutes(1));
            world().release();
            world().runFor(ofSeconds(2));
            assertThat(world().deadLetters()).hasSize(10 * releases);
        }
    }

    @Test
    void aSuspensionForTransientFailuresCostsNothingHoweverLong() {
        world().outage = Outage.REFUSED;
        send(100, Kind.HEALTHY);

        world().runFor(ofHours(5));
        world().outage = Outage.NONE;

        settle();
        assertThat(world().applied()).hasSize(100);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCLASSIFIED", "NOTHING_DECODES"})
    void rowsThatWaitedBehindAKeyAreNotDrainedByAnOutage(Outage outage) {
        send("hot", Kind.FLAKY);
        IntStream.range(0, 1_000).forEach(i -> send("hot", Kind.HEALTHY));
        sendOne(Kind.HEALTHY);
        world().runFor(ofMillis(500));

        world().outage = outage;
        world().runFor(ofMinutes(30));

        assertThat(status().state()).isEqualTo(HandlerState.SUSPENDED);
        assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(10);
    }

    @Test
    void anOperatorsPauseHoldsTheInboxToo() {
        Sent retrying = sendOne(Kind.FLAKY);
        world().runFor(ofMillis(100));
        world().control(now -> new Control(true, 0, 0, 0));
        sendOne(Kind.HEALTHY);

        world().runFor(ofMinutes(1));

        assertThat(world().calls).containsExactly(List.of(retrying));
        world().control(now -> new Control(false, 1, 0, 0));
        settle();
    }

    @ParameterizedTest
    @CsvSource({"10,false", "3,true"})
    void theBreakerPausesOnlyAboveItsRatio(int oneIn, boolean pauses) {
        setup.breaker = () -> new FailureRatioBreaker(0.2, ofMinutes(1), 20, ofMinutes(1));
        IntStream.range(0, 1_000).forEach(i -> sendOne(i % oneIn == 0 ? Kind.NAMED : Kind.HEALTHY));

        world().runFor(ofSeconds(59));

        assertThat(world().inKafka()).isEqualTo(pauses ? 500 : 0);
        settle();
    }

    @Test
    void theBreakerCountsAMessageOnceHoweverOftenItIsRetried() {
        setup.breaker = () -> new FailureRatioBreaker(0.2, ofMinutes(1), 20, ofMinutes(1));
        IntStream.range(0, 100).forEach(i -> sendOne(i % 10 == 0 ? Kind.OPAQUE : Kind.HEALTHY));

        settle();

        assertThat(world().states).containsOnly(HandlerState.RUNNING);
    }

    @Test
    void theBreakerForgetsFailuresOutsideItsWindowAndNeedsEnoughMessages() {
        setup.breaker = () -> new FailureRatioBreaker(0.2, ofMinutes(1), 20, ofMinutes(1));
        for (int i = 0; i < 5; i++) {
            send(15, Kind.NAMED);
            world().runFor(ofSeconds(70));
        }

        assertThat(world().states).containsOnly(HandlerState.RUNNING);
    }

    @Test
    void whileTheDeadLetterTableIsAwayNothingIsReportedAndHealthyTrafficFlows() {
        world().deadLetterTableAway = true;
        List<Sent> poison = send(4_000, Kind.NAMED);
        send(100, Kind.HEALTHY);

        world().runFor(ofMinutes(2));

        assertThat(world().applied()).hasSize(100);
        assertThat(world().reported).isEmpty();
        assertThat(world().count(LaneListener.Count.REQUEUED)).isGreaterThanOrEqualTo(4_000);
        world().deadLetterTableAway = false;
        settle();
        assertThat(world().reported).hasSameSizeAs(poison);
    }

    @Test
    void oneRowThatCannotMoveIsTriedAfterEachDelayAndStopsNoOther() {
        List<Long> tries = new ArrayList<>();
        setup.interceptor = letter -> {
            if (letter.envelope().offset() == 0) {
                tries.add(world().clock.millis());
                throw new IllegalStateException();
            }
            return letter;
        };
        List<Sent> poison = send(3, Kind.NAMED);

        world().runFor(ofMillis(33_330));

        assertThat(world().deadLetters()).isEqualTo(poison.subList(1, 3));
        assertThat(tries.stream().map(time -> time - tries.get(0)))
                .containsExactly(0L, 50L, 300L, 1_300L, 3_300L, 33_300L);
        assertThat(world().count(LaneListener.Count.REQUEUED)).isEqualTo(1);
    }
}
