package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lane's own check. The simulated operator queues dead letters whether they are overtaken or not. */
class OvertakingTest extends EngineTest {

    private Sent deadLetter(String key) {
        Sent dead = world().send(key, Kind.NAMED);
        settle();
        dead.mended = true;
        return dead;
    }

    private Sent handled(String key) {
        Sent sent = world().send(key, Kind.HEALTHY);
        settle();
        return sent;
    }

    private void replay(Sent dead) {
        dead.mended = true;
        world().replay(dead);
        settle();
    }

    private void restart() {
        world().nodes.get(0).stop();
        world().start();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayIsSkippedOnceALaterMessageOfItsKeyHasTakenEffect(boolean restarts) {
        Sent old = deadLetter("a");
        Sent other = deadLetter("b");
        if (restarts) {
            restart();
        }
        Sent newer = handled("a");
        if (restarts) {
            restart();
        }
        world().replayAll();
        settle();

        assertThat(world().applied()).containsExactly(newer, other);
        assertThat(world().deadLetters()).containsExactly(old);
        assertThat(world().count(LaneListener.Count.OVERTAKEN)).isOne();
        assertThat(world().reported).hasSize(2);

        world().replayEvenIfOvertaken(old);
        settle();
        assertThat(world().applied()).containsExactly(newer, other, old);
    }

    @Test
    void aHandlerWithReplayOvertakenSkipsNothing() {
        setup.replayOvertaken = true;
        Sent old = deadLetter("a");
        Sent newer = handled("a");
        replay(old);

        assertThat(world().applied()).containsExactly(newer, old);
    }

    @Test
    void oneSettlementCanCondemnAndOvertakeAndCondemnAgain() {
        List<Sent> sent = send("a", Kind.NAMED, Kind.HEALTHY, Kind.NAMED);
        settle();
        replay(sent.get(0));
        replay(sent.get(2));

        assertThat(world().applied()).containsExactly(sent.get(1), sent.get(2));
    }

    @Test
    void aRowIsOvertakenBeforeItHasMovedToTheDeadLetters() {
        world().deadLetterTableAway = true;
        Sent old = world().send("a", Kind.NAMED);
        world().runFor(ofSeconds(1));
        Sent newer = world().send("a", Kind.HEALTHY);
        world().runFor(ofSeconds(1));
        assertThat(world().inboxRowOf(old).state()).isEqualTo(RowState.FAILED);
        world().deadLetterTableAway = false;
        settle();
        replay(old);

        assertThat(world().applied()).containsExactly(newer);
    }

    @Test
    void aReplayOvertakesEarlierDeadLettersOfItsKeyAndNoLaterOnes() {
        List<Sent> dead = List.of(deadLetter("a"), deadLetter("a"), deadLetter("a"));
        replay(dead.get(1));
        replay(dead.get(0));
        replay(dead.get(2));

        assertThat(world().applied()).containsExactly(dead.get(1), dead.get(2));
    }

    @Test
    void aReplayThatWaitsForARetryIsOvertakenToo() {
        Sent old = deadLetter("a");
        world().outage = SimHandler.Outage.REFUSED;
        world().replay(old);
        world().runFor(ofMillis(500));
        assertThat(world().inbox()).containsExactly(old);
        world().outage = SimHandler.Outage.NONE;
        Sent newer = handled("a");

        assertThat(world().applied()).containsExactly(newer);
        assertThat(world().deadLetters()).containsExactly(old);
    }

    @Test
    void aReplayThatFailsAgainStaysOvertaken() {
        Sent old = deadLetter("a");
        Sent newer = handled("a");
        old.mended = false;
        world().replayEvenIfOvertaken(old);
        settle();
        replay(old);

        assertThat(world().applied()).containsExactly(newer);
    }

    @ParameterizedTest
    @EnumSource(names = {"NAMED", "STALE", "TOMBSTONE"})
    void aLaterMessageThatTookNoEffectOvertakesNothing(Kind later) {
        Sent old = deadLetter("a");
        send("a", later);
        settle();
        replay(old);

        assertThat(world().applied()).containsExactly(old);
    }

    @Test
    void aDeadLetterWithNoKeyIsNeverOvertaken() {
        Sent old = deadLetter(null);
        Sent newer = handled(null);
        replay(old);

        assertThat(world().applied()).containsExactly(newer, old);
    }

    @Test
    void coalescedDeadLettersCountAsTheirWinner() {
        List<Sent> versions = List.of(
                world().send("a", Kind.HEALTHY),
                world().send("b", Kind.NAMED),
                world().send("c", Kind.HEALTHY),
                world().send("d", Kind.NAMED));
        for (int i = 0; i < versions.size(); i++) {
            versions.get(i).coalesceKey = "customer" + i / 2;
        }
        settle();
        Sent overtakesALoser = handled("a");
        Sent overtakesAWinner = handled("d");
        replay(versions.get(1));
        replay(versions.get(3));

        assertThat(world().applied()).containsExactly(overtakesALoser, overtakesAWinner, versions.get(1));
        assertThat(world().deadLetters()).isEqualTo(versions.subList(2, 4));
    }

    @Test
    void anOvertakenDeadLetterThatHoldsItsKeyGoesOnHoldingItWhenItIsSkipped() {
        Sent old = deadLetter("a");
        Sent newer = handled("a");
        setup.holdKey = true;
        restart();
        old.mended = false;
        world().replayEvenIfOvertaken(old);
        settle();
        Sent behind = world().send("a", Kind.HEALTHY);
        world().replay(old);
        world().runFor(ofSeconds(10));

        assertThat(world().count(LaneListener.Count.OVERTAKEN)).isOne();
        assertThat(world().applied()).containsExactly(newer);
        world().discard(old);
        settle();
        assertThat(world().applied()).containsExactly(newer, behind);
    }

    @Test
    void onlyAKeyWithADeadLetterIsLookedUpAndOnlyOnce() {
        deadLetter("a");
        Sent discarded = deadLetter("discarded");
        restart();
        settle();
        world().runFor(ofSeconds(1));
        world().discard(discarded);
        for (int round = 0; round < 3; round++) {
            send(100, Kind.HEALTHY);
            handled("a");
            handled("discarded");
        }

        assertThat(world().failedKeysLookedUp).isEqualTo(2);
    }

    /** Lets the retries of all that waits fall due together. */
    private void endTheFailures() {
        pause();
        world().runFor(ofMinutes(1));
        world().script = null;
        world().resume();
        settle();
    }

    private static ApplyItemException namingAll(List<SimHandler.Work> batch) {
        return ApplyItemException.failAndReplayOthers(batch.stream()
                .map(work -> new ItemFailure(work, new SimHandler.Unclassified()))
                .toList());
    }

    @Test
    void aReplayIsOvertakenByAnEarlierCallOfItsOwnBatch() {
        Sent old = deadLetter("a");
        // A message that fails alone is retried before the rest of its batch.
        world().script = (batch, write) -> {
            throw batch.get(0).sent.equals(old) ? namingAll(batch) : new SimHandler.Unclassified();
        };
        world().replay(old);
        world().runFor(ofMillis(100));
        Sent newer = world().send("a", Kind.HEALTHY);
        world().runFor(ofMillis(100));
        assertThat(world().inbox()).containsExactly(old, newer);

        endTheFailures();

        assertThat(world().applied()).containsExactly(newer);
        assertThat(world().deadLetters()).containsExactly(old);
    }

    @Test
    void aReplaySupersedesNoLiveMessage() {
        Sent live = world().send("a", Kind.THROTTLED);
        live.coalesceKey = "same";
        world().runFor(ofMillis(100));
        Sent dead = world().send("b", Kind.NAMED);
        dead.coalesceKey = "same";
        world().runFor(ofMillis(300));
        dead.mended = true;
        world().script = (batch, write) -> {
            throw namingAll(batch);
        };
        world().replay(dead);
        world().runFor(ofMillis(1_100));
        assertThat(world().inbox()).containsExactly(live, dead);

        endTheFailures();

        assertThat(world().applied()).containsExactlyInAnyOrder(live, dead);
    }
}
