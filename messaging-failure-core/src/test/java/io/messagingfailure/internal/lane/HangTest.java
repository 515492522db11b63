package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Code that ignores its interrupt, on the simulated clock. */
class HangTest extends EngineTest {

    @Test
    void theMessageBecomesADeadLetterAtTheCostOfFiveThreadsAndNothingThatTheyWroteCommits() {
        setup.timeout = ofSeconds(2);
        send(300, Kind.HEALTHY);
        Sent deaf = sendOne(Kind.DEAF);
        send(199, Kind.HEALTHY);

        settle();

        assertThat(world().deadLetters()).containsExactly(deaf);
        assertThat(deadLetterOf(deaf).failure().exceptionType()).isEqualTo(HandlerTimeoutException.class.getName());
        assertThat(world().applied()).hasSize(499);
        assertThat(world().abandonedThreads).isEqualTo(5);
    }

    @Test
    void anInterceptorThatHangsIsAbandonedAndItsDeadLetterIsStoredLater() {
        setup.timeout = ofSeconds(2);
        setup.interceptor = letter -> {
            if (world().abandonedThreads == 0) {
                Vigil vigil = world().nodes.get(0).vigil();
                for (int i = 0; i < 2; i++) {
                    world().clock.advance(2_000);
                    vigil.check();
                }
                vigil.abandonThread();
                throw new IllegalStateException();
            }
            return letter;
        };
        Sent poison = sendOne(Kind.NAMED);

        settle();

        assertThat(world().abandonedThreads).isOne();
        assertThat(world().deadLetters()).containsExactly(poison);
    }

    @ParameterizedTest
    @CsvSource({"5,50", "60,600"})
    void aCallThatTakesASixthOfItsTimeoutIsReported(int timeoutMinutes, int seconds) {
        setup.timeout = ofMinutes(timeoutMinutes);
        List<Status> seen = new ArrayList<>();
        world().script = (batch, write) -> {
            for (long millis : new long[] {seconds * 1_000L - 100, 100}) {
                world().clock.advance(millis);
                world().nodes.get(0).vigil().check();
                seen.add(status());
            }
            batch.forEach(write);
        };
        sendOne(Kind.HEALTHY);

        world().settle(ofHours(1));
        world().nodes.get(0).vigil().check();

        assertThat(seen).extracting(Status::state).containsExactly(HandlerState.RUNNING, HandlerState.PAUSED);
        assertThat(seen.get(1).reason()).contains("messaging.batch.timeout");
        assertThat(status()).isEqualTo(Status.RUNNING);
    }
}
