package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A decoder that hangs, is slow or is down. */
class DecoderTroubleTest extends EngineTest {

    /** Runs {@code fails} inside each decoding, on the lane's own thread. */
    private void decoding(Predicate<Sent> fails) {
        world().otherThread = job -> {};
        world().script = (batch, write) -> batch.forEach(write);
        world().outage = SimHandler.Outage.NOTHING_DECODES;
        world().outageHits = fails;
    }

    private void runOutOfTime() {
        world().clock.advance(setup.timeout.toMillis());
        world().nodes.get(0).vigil().check();
    }

    private int decodings() {
        return world().sent.stream().mapToInt(sent -> sent.decodings).sum();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachRecordThatHangsIsInterruptedAndRetriedAndNoOtherIsBlamed(boolean ignoresTheInterrupt) {
        setup.timeout = ofSeconds(2);
        send(20, Kind.HEALTHY);
        List<Sent> hanging = send(2, Kind.OPAQUE);
        send(20, Kind.HEALTHY);
        List<Boolean> interrupted = new ArrayList<>();
        decoding(sent -> {
            if (hanging.contains(sent)) {
                runOutOfTime();
                interrupted.add(Thread.interrupted());
                if (ignoresTheInterrupt) {
                    runOutOfTime();
                    world().nodes.get(0).vigil().abandonThread();
                }
            }
            return hanging.contains(sent);
        });

        settle();

        assertThat(interrupted).hasSize(2 * 4).containsOnly(true);
        assertThat(world().deadLetters()).containsExactlyInAnyOrderElementsOf(hanging);
        assertThat(hanging)
                .extracting(sent -> deadLetterOf(sent).failure().exceptionType())
                .containsOnly(HandlerTimeoutException.class.getName());
    }

    @Test
    void theInterruptOfARecordThatDecodesLateDoesNotReachTheNextOne() {
        setup.timeout = ofSeconds(2);
        List<Sent> sent = send(3, Kind.HEALTHY);
        decoding(record -> {
            boolean interrupted = Thread.currentThread().isInterrupted();
            if (record.id == 0) {
                runOutOfTime();
            }
            return interrupted;
        });

        settle();

        assertThat(world().calls).containsExactly(sent);
        assertThat(decodings()).isEqualTo(3);
    }

    @Test
    void aDecoderThatFailsSlowlyIsReportedWithinAMinute() {
        send(100, Kind.HEALTHY);
        List<Status> everyTenSeconds = new ArrayList<>();
        decoding(sent -> {
            world().clock.advance(10_000);
            everyTenSeconds.add(status());
            return true;
        });

        world().runFor(ofMinutes(1));

        assertThat(everyTenSeconds.get(5).state()).isEqualTo(HandlerState.PAUSED);
        assertThat(everyTenSeconds.get(5).reason()).contains("Unclassified");
    }

    @Test
    void aDecoderThatGoesDownWithinABatchIsNotAskedForTheRestOfItAndBlamesNobody() {
        send(500, Kind.HEALTHY);
        decoding(sent -> sent.id >= 200);

        assertThat(world().runUntil(() -> status().state() == HandlerState.SUSPENDED, ofSeconds(5)))
                .isTrue();

        assertThat(decodings()).isEqualTo(200 + setup.threshold);
        world().runFor(ofMinutes(5));
        world().outage = SimHandler.Outage.NONE;
        settle();
        assertThat(world().applied()).hasSize(500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at the start", "after a failed call", "after a crash"})
    void aDecodersBypassedFailurePausesAndBacksOff(String when) {
        setup.rules = rules -> rules.bypassFor(SimHandler.Unclassified.class);
        List<Sent> sent = send(2, Kind.HEALTHY);
        if (when.equals("at the start")) {
            world().outage = SimHandler.Outage.DESERIALIZER_DOWN;
        } else {
            world().script = (batch, write) -> {
                world().script = null;
                world().outage = SimHandler.Outage.DESERIALIZER_DOWN;
                throw when.equals("after a crash") ? world().nodes.get(0).kill() : new ArithmeticException();
            };
        }

        world().runFor(ofMinutes(1));

        assertThat(status().state()).isEqualTo(HandlerState.PAUSED);
        assertThat(decodings()).isLessThan(20);
        world().outage = SimHandler.Outage.NONE;
        settle();
        assertThat(world().applied()).isEqualTo(sent);
    }
}
