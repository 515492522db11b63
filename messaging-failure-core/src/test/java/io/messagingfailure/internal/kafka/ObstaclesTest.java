package io.messagingfailure.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.kafka.Obstacles.Finding;
import io.messagingfailure.simulation.SimClock;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.junit.jupiter.api.Test;

/** The times that docs/observability.md states. */
class ObstaclesTest {

    private final SimClock clock = new SimClock();
    private final Obstacles obstacles = new Obstacles("group", clock);

    private int secondsUntilReported(Runnable everySecond) {
        int seconds = 0;
        for (everySecond.run(); obstacles.current() == null && seconds < 1_000; everySecond.run()) {
            clock.advance(1_000);
            seconds++;
        }
        return seconds;
    }

    private void fail() {
        obstacles.failed(new GroupAuthorizationException("denied"));
    }

    @Test
    void aRefusalIsReportedAfterFiveSecondsAndSilenceAfterTwenty() {
        assertThat(secondsUntilReported(() -> obstacles.checked(new Finding("no", Obstacles.REFUSAL), clock.millis())))
                .isEqualTo(5);
        obstacles.checked(null, clock.millis());

        assertThat(secondsUntilReported(() -> obstacles.checked(new Finding("no", Obstacles.SILENCE), clock.millis())))
                .isEqualTo(20);
    }

    @Test
    void oneFailureIsNeverReported() {
        obstacles.checked(new Finding("no", Obstacles.REFUSAL), clock.millis());
        fail();

        assertThat(secondsUntilReported(obstacles::polling)).isEqualTo(1_000);
        fail();
        assertThat(obstacles.current()).isNull();
    }

    @Test
    void failuresAreReportedUntilAMemberHasPolledForTenSecondsWithNone() {
        assertThat(secondsUntilReported(this::fail)).isEqualTo(5);

        obstacles.joining();
        obstacles.polling();
        clock.advance(15_000);
        obstacles.joined();
        obstacles.polling();
        clock.advance(9_000);
        obstacles.polling();
        assertThat(obstacles.current()).contains("GroupAuthorizationException: denied");

        clock.advance(1_000);
        obstacles.polling();
        assertThat(obstacles.current()).isNull();
    }

    @Test
    void aRebalanceMayTakeFiftySecondsAfterTheLanesOwnCall() {
        obstacles.polling();
        obstacles.waitingForLane();
        assertThat(secondsUntilReported(() -> {})).isEqualTo(1_000);

        obstacles.joining();
        assertThat(secondsUntilReported(obstacles::polling)).isEqualTo(50);
        obstacles.joined();
        assertThat(obstacles.current()).isNull();
    }

    @Test
    void aConsumerMayGoFiftySecondsWithoutPolling() {
        obstacles.polling();

        assertThat(secondsUntilReported(() -> {})).isEqualTo(50);
    }
}
