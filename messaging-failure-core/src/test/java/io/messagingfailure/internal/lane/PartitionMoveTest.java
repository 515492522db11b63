package io.messagingfailure.internal.lane;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Node;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lane gives up one of its two partitions, or gains one, and runs on. */
class PartitionMoveTest extends EngineTest {

    @BeforeEach
    void twoPartitions() {
        setup.partitions = 2;
    }

    private List<Sent> sendToEach(Kind kind) {
        return List.of(world().send("a", kind), world().send("b", kind));
    }

    private List<Sent> mendedDeadLetters() {
        List<Sent> dead = sendToEach(Kind.NAMED);
        settle();
        dead.forEach(sent -> sent.mended = true);
        world().calls.clear();
        return dead;
    }

    private Node startAnother() {
        Node other = world().start();
        world().runFor(ofSeconds(5));
        return other;
    }

    private void queueReplaysWhilePaused() {
        pause();
        world().replayAll();
        world().runFor(ofSeconds(5));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aQueuedReplayIsRunOnlyByThePartitionsOwner(int kept) {
        List<Sent> dead = mendedDeadLetters();
        world().discard(dead.get(1 - kept));
        queueReplaysWhilePaused();
        startAnother();

        world().resume();
        // These wake both lanes at once.
        world().send("c", Kind.HEALTHY);
        world().send("d", Kind.HEALTHY);
        settle();

        assertThat(world().applied()).hasSize(3).contains(dead.get(kept));
        assertThat(callSizes()).containsExactly(1, 1, 1);
    }

    @Test
    void aLaneFindsTheReplaysThatWereQueuedBeforeItGainedTheirPartition() {
        List<Sent> dead = mendedDeadLetters();
        Node other = startAnother();
        queueReplaysWhilePaused();
        other.stop();

        world().resume();
        settle();

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(dead);
    }

    @Test
    void aDeadLetterThatWasOvertakenUnderAnotherOwnerIsSkippedWhenThePartitionComesBack() {
        List<Sent> dead = mendedDeadLetters();
        Node other = startAnother();
        List<Sent> newer = sendToEach(Kind.HEALTHY);
        settle();
        other.stop();

        world().replayAll();
        settle();

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(newer);
        assertThat(world().deadLetters()).containsExactlyInAnyOrderElementsOf(dead);
    }

    @Test
    void whatIsLeftOfABatchThatLosesAPartitionIsHandledAndOvertakesItsDeadLetter() {
        List<Sent> dead = mendedDeadLetters();
        List<Sent> newer = sendToEach(Kind.HEALTHY);
        world().script = (batch, write) -> {
            world().script = null;
            world().start();
            throw new SimHandler.Locked();
        };
        settle();
        assertThat(callSizes()).containsExactly(2, 1, 1);

        world().replayAll();
        settle();

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(newer);
        assertThat(world().deadLetters()).containsExactlyInAnyOrderElementsOf(dead);
    }
}
