package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a lane does by itself after a restored backup, a restart or a failure of the store. */
class RecoveryTest extends EngineTest {

    @Test
    void aRestoredBackupIsNoticedWithinThirtySecondsWithNoTraffic() {
        world().runFor(ofSeconds(1));
        Runnable restore = world().backUp();
        Sent sent = sendOne(Kind.HEALTHY);
        settle();

        restore.run();
        world().runFor(ofSeconds(31));

        assertThat(world().applied()).containsExactly(sent);
    }

    @Test
    void aBackupThatUndoesOnlyTheMoveOfADeadLetterIsNoticedToo() {
        Sent poison = sendOne(Kind.NAMED);
        world().runUntil(() -> !world().inbox().isEmpty(), ofSeconds(1));
        Runnable restore = world().backUp();
        settle();

        restore.run();
        assertThat(world().deadLetters()).isEmpty();
        world().runFor(ofSeconds(31));

        assertThat(world().deadLetters()).containsExactly(poison);
    }

    @Test
    void anOrderlyStopStoresTheDeadLettersThatAreOnTheirWayAndIsNoCrash() {
        Sent poison = sendOne(Kind.NAMED);
        world().runUntil(() -> !world().inbox().isEmpty(), ofSeconds(1));

        world().nodes.get(0).stop();
        assertThat(world().deadLetters()).containsExactly(poison);

        world().start();
        send(10, Kind.HEALTHY);
        settle();
        assertThat(world().rowsWritten).isOne();
    }

    @Test
    void failedRowsThatDoNotFitInMemoryAreFoundAgain() {
        setup.batchBytes = 400;
        List<Sent> poison = send(50, Kind.NAMED);

        world().runFor(ofSeconds(5));

        assertThat(world().deadLetters()).containsExactlyInAnyOrderElementsOf(poison);
    }

    @Test
    void resumeEndsThePauseOfABypassAtOnce() {
        world().outage = SimHandler.Outage.BYPASSED;
        Sent sent = sendOne(Kind.HEALTHY);
        world().runUntil(() -> sent.runs == 8, ofMinutes(5));

        world().outage = SimHandler.Outage.NONE;
        world().resume();
        world().runFor(ofMillis(1_100));

        assertThat(world().applied()).containsExactly(sent);
    }

    @Test
    void aLaneDoesNothingUntilItKnowsWhetherItIsPaused() {
        world().control(now -> null);
        sendOne(Kind.HEALTHY);

        world().runFor(ofSeconds(5));

        assertThat(world().calls).isEmpty();
    }

    @Test
    void rowsFromTheInboxKeepToTheBytesOfABatch() {
        setup.batchBytes = 100;
        send("a", Kind.FLAKY);
        IntStream.range(0, 100).forEach(i -> send("a", Kind.HEALTHY));

        settle();

        assertThat(callSizes()).allMatch(size -> size <= 100 / 9).contains(100 / 9);
    }
}
