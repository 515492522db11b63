package io.messagingfailure.internal.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Control;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler that takes one message and commits it itself, as an adopted record listener does. */
class CallSeriesTest extends EngineTest {

    @BeforeEach
    void commitsItself() {
        setup.takesOne = true;
        setup.transactional = false;
        setup.commitsItself = true;
    }

    @Test
    void aBatchIsSettledOnce() {
        world().runFor(Duration.ofSeconds(2));
        int before = world().transactions;

        send(100, Kind.HEALTHY);
        settle();

        assertThat(callSizes()).hasSize(100).containsOnly(1);
        assertThat(world().transactions - before).isBetween(1, 2);
    }

    @Test
    void whatCameBeforeAFailureDoesNotRunAgain() {
        List<Sent> healthy = send(5, Kind.HEALTHY);
        Sent poison = sendOne(Kind.OPAQUE);
        send(5, Kind.HEALTHY);
        settle();

        assertThat(healthy).allMatch(sent -> sent.runs == 1);
        assertThat(world().deadLetters()).containsExactly(poison);
    }

    @Test
    void aCrashRepeatsAtMostASecondOfCalls() {
        setup.callMillis = 100;
        List<Sent> sent = send(60, Kind.HEALTHY);
        world().script = (batch, write) -> {
            write.accept(batch.get(0));
            if (world().calls.size() == 39) {
                throw world().nodes.get(0).kill();
            }
        };
        world().settle(Duration.ofMinutes(5));

        assertThat(world().applied()).containsAll(sent);
        assertThat(sent.stream().filter(one -> one.runs > 1)).hasSizeBetween(1, 11);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStopOrAPauseEndsTheSeriesAndSettlesIt(boolean stops) {
        send(20, Kind.HEALTHY);
        world().script = (batch, write) -> {
            write.accept(batch.get(0));
            if (world().calls.size() == 7 && stops) {
                world().nodes.get(0).beginStop();
            } else if (world().calls.size() == 7) {
                world().control(now -> new Control(true, now.resumes(), now.releases(), now.revision()));
            }
        };
        world().runFor(Duration.ofSeconds(5));

        assertThat(world().calls).hasSize(7);
        assertThat(world().inKafka()).isEqualTo(13);
    }
}
