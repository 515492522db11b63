package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import io.messagingfailure.simulation.World;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IsolationTest extends EngineTest {

    @Test
    void aHealthyBatchCostsOneTransactionAndNoRow() {
        world().runFor(ofSeconds(1));
        int before = world().transactions;
        send(1_000, Kind.HEALTHY);

        settle();

        assertThat(callSizes()).containsExactly(500, 500);
        assertThat(world().transactions - before).isEqualTo(2);
        assertThat(world().rowsWritten).isZero();
        assertThat(world().count(LaneListener.Count.HANDLED)).isEqualTo(1_000);
    }

    @Test
    void onePoisonAmongFiveHundredIsFoundInAtMostTwentyCallsWhereverItIs() {
        for (int place = 0; place < 500; place++) {
            World world = new World(place, setup);
            for (int i = 0; i < 500; i++) {
                world.send("key" + i, i == place ? Kind.OPAQUE : Kind.HEALTHY);
            }
            world.start();

            world.settle(ofMinutes(1));

            assertThat(world.deadLetters()).containsExactly(world.sent.get(place));
            assertThat(world.applied()).hasSize(499);
            assertThat(world.calls)
                    .as("calls, its three retries included, with poison at %d", place)
                    .hasSizeLessThanOrEqualTo(20);
        }
    }

    @Test
    void bisectingSpendsNoAttempt() {
        send(100, Kind.HEALTHY);
        Sent poison = sendOne(Kind.OPAQUE);

        settle();

        assertThat(deadLetterOf(poison).attempts().failures()).isEqualTo(4);
        assertThat(world().count(LaneListener.Count.RETRIED)).isEqualTo(3);
    }

    @Test
    void probingIndividuallyRunsTheWholeBatchAndThenEachMessage() {
        setup.rules = rules -> rules.forHandler("handler").probeIndividuallyAfter(3);
        send(2, Kind.HEALTHY);
        sendOne(Kind.OPAQUE);
        send(2, Kind.HEALTHY);

        world().runFor(ofMillis(500));

        assertThat(callSizes()).containsExactly(5, 5, 5, 1, 1, 1, 1, 1);
        settle();
    }

    @Test
    void aRuleRetriesTheWholeBatchInPlaceBeforeItIsolates() {
        setup.rules = rules -> rules.on(IllegalStateException.class)
                .retry(ofMillis(50), ofMillis(250))
                .scheduleRetry(ofMinutes(1));
        List<Sent> sent = send(2, Kind.OPAQUE);
        List<Long> times = new ArrayList<>();
        long start = world().clock.millis();
        world().script = (batch, write) -> {
            times.add(world().clock.millis() - start);
            if (batch.stream().anyMatch(work -> work.sent.equals(sent.get(1)))) {
                throw new IllegalStateException();
            }
            batch.forEach(write);
        };

        settle();

        assertThat(callSizes()).containsExactly(2, 2, 2, 1, 1, 1);
        assertThat(times).startsWith(5L, 60L, 315L, 320L, 325L);
        assertThat(times.get(5)).isBetween(60_330L, 66_330L);
        assertThat(deadLetterOf(sent.get(1)).attempts().failures()).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"INVALID", "NAMED", "REJECTED", "TOMBSTONE"})
    void trustedPoisonNeverSuspendsAndIsNotRetried(Kind kind) {
        List<Sent> poison = send(100, kind);

        settle();

        assertThat(world().deadLetters()).containsExactlyElementsOf(poison);
        assertThat(world().states).containsOnly(HandlerState.RUNNING);
        assertThat(world().count(LaneListener.Count.RETRIED)).isZero();
    }

    @Test
    void eachMessageOfAHandlerThatTakesOneHasItsOwnRetriesInPlace() {
        setup.takesOne = true;
        setup.rules = rules -> rules.on(IllegalStateException.class)
                .retry(ofMillis(50), ofMillis(250))
                .discard();
        List<Sent> sent = send(5, Kind.HEALTHY);
        world().script = (batch, write) -> {
            if (batch.get(0).sent.runs < 3) {
                throw new IllegalStateException();
            }
            batch.forEach(write);
        };

        settle();

        assertThat(world().applied()).isEqualTo(sent);
    }

    @Test
    void oneRuleDoesNotSpendTheRetriesInPlaceOfAnother() {
        setup.rules = rules -> {
            rules.on(IllegalStateException.class).retry(ofMillis(50)).discard();
            rules.on(ArithmeticException.class).retry(ofMillis(50)).discard();
        };
        Sent sent = sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            if (sent.runs < 3) {
                throw sent.runs == 1 ? new IllegalStateException() : new ArithmeticException();
            }
            batch.forEach(write);
        };

        settle();

        assertThat(world().applied()).containsExactly(sent);
    }

    @Test
    void aDiscardRuleDropsOnlyTheMessageThatFailedAlone() {
        List<Sent> before = send(10, Kind.HEALTHY);
        sendOne(Kind.STALE);

        settle();

        assertThat(world().applied()).containsExactlyElementsOf(before);
        assertThat(world().deadLetters()).isEmpty();
        assertThat(world().count(LaneListener.Count.DISCARDED)).isEqualTo(1);
    }

    @Test
    void aRecordThatCannotBeDecodedIsDeadLetteredWithoutRetries() {
        Sent broken = sendOne(Kind.UNDECODABLE);

        settle();

        assertThat(deadLetterOf(broken).attempts().failures()).isEqualTo(1);
        assertThat(world().calls).isEmpty();
    }

    @Test
    void theUsersDeserializerGetsRetriesEvenIfLaterRecordsDecode() {
        world().ownDeserializer = true;
        Sent first = sendOne(Kind.UNDECODABLE);
        sendOne(Kind.HEALTHY);
        Sent last = sendOne(Kind.UNDECODABLE);

        settle();

        assertThat(deadLetterOf(first).attempts().failures()).isEqualTo(4);
        assertThat(deadLetterOf(last).attempts().failures()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 400})
    void aDecoderThatIsDownForFiveSecondsCostsOnlyTheUnknownSchema(int healthy) {
        world().ownDeserializer = true;
        world().outage = SimHandler.Outage.DESERIALIZER_DOWN;
        world().after(ofSeconds(5), () -> world().outage = SimHandler.Outage.NONE);
        send(healthy, Kind.HEALTHY);
        Sent unknown = sendOne(Kind.UNDECODABLE);
        send(healthy, Kind.HEALTHY);

        settle();

        assertThat(world().deadLetters()).containsExactly(unknown);
    }

    @Test
    void aCallThatRunsPastItsTimeoutIsInterruptedAndCountsAsAFailure() {
        setup.timeout = ofSeconds(2);
        send(3, Kind.HEALTHY);
        Sent hanging = sendOne(Kind.HANGS);

        settle();

        assertThat(deadLetterOf(hanging).failure().exceptionType()).isEqualTo(HandlerTimeoutException.class.getName());
        assertThat(world().applied()).hasSize(3);
    }

    @Test
    void theLaneWaitsForAFullerBatchAsLongAsItMay() {
        setup.maxWait = ofSeconds(2);
        sendOne(Kind.HEALTHY);
        world().after(ofSeconds(1), () -> sendOne(Kind.HEALTHY));
        world().after(ofSeconds(3), () -> sendOne(Kind.HEALTHY));

        settle();

        assertThat(callSizes()).containsExactly(2, 1);
    }
}
