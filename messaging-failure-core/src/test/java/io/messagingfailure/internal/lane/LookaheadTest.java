package io.messagingfailure.internal.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookaheadTest extends EngineTest {

    private List<Sent> sendWithIds(int count, IntFunction<String> id) {
        List<Sent> sent = send(count, Kind.HEALTHY);
        sent.forEach(message -> message.messageId = id.apply(message.id));
        return sent;
    }

    @Test
    void theNextBatchIsDecodedDuringACallAndNotAgain() {
        List<Sent> sent = sendWithIds(2_000, i -> "id" + i);
        List<Long> decodedAtCall = new ArrayList<>();
        world().script = (batch, write) -> {
            decodedAtCall.add(
                    sent.stream().filter(message -> message.decodings > 0).count());
            batch.forEach(write);
        };
        settle();

        assertThat(decodedAtCall).containsExactly(1_000L, 1_500L, 2_000L, 2_000L);
        assertThat(sent).allMatch(message -> message.decodings == 1);
        assertThat(world().idsLookedUp).isEqualTo(2_000);
    }

    @Test
    void aLaneNeverWaitsForItsOtherThread() {
        List<Runnable> stuck = new ArrayList<>();
        world().otherThread = stuck::add;
        List<Sent> sent = send(2_000, Kind.HEALTHY);
        settle();
        stuck.forEach(Runnable::run);

        assertThat(stuck).hasSize(3);
        assertThat(world().applied()).isEqualTo(sent);
        assertThat(sent).allMatch(message -> message.decodings == 1);
    }

    @Test
    void aRecordThatFailedToDecodeAheadIsNotBlamedForThat() {
        world().otherThread = job -> {
            world().outage = SimHandler.Outage.NOTHING_DECODES;
            job.run();
            world().outage = SimHandler.Outage.NONE;
        };
        List<Sent> sent = send(1_000, Kind.HEALTHY);
        settle();

        assertThat(world().applied()).isEqualTo(sent);
        assertThat(callSizes()).containsExactly(500, 500);
    }

    @Test
    void copiesOfTheBatchInFlightAndOfEarlierOnesNeverReachTheHandler() {
        List<Sent> sent = sendWithIds(1_500, i -> "id" + i % 500);
        settle();

        assertThat(world().calls).containsExactly(sent.subList(0, 500));
        assertThat(world().count(LaneListener.Count.DUPLICATE)).isEqualTo(1_000);
    }

    @Test
    void idsThatCouldNotBeLookedUpAheadAreLookedUpByTheLane() {
        world().otherThread = job -> {
            world().databaseDown = true;
            job.run();
            world().databaseDown = false;
        };
        List<Sent> sent = sendWithIds(1_500, i -> "id" + i % 1_000);
        settle();

        assertThat(world().calls).containsExactly(sent.subList(0, 500), sent.subList(500, 1_000));
    }

    @Test
    void withoutATransactionNoIdIsLookedUpAhead() {
        setup.transactional = false;
        sendWithIds(1_000, i -> "id" + i);
        List<Integer> lookedUpAtCall = new ArrayList<>();
        world().script = (batch, write) -> {
            lookedUpAtCall.add(world().idsLookedUp);
            batch.forEach(write);
        };
        settle();

        assertThat(lookedUpAtCall).containsExactly(500, 1_000);
    }

    @Test
    void aSlowHandlerHasItsIdsLookedUpJustBeforeTheirCall() {
        setup.callMillis = 1_000;
        sendWithIds(2_000, i -> "id" + i);
        settle();

        int wastedBeforeThatIsKnown = 500;
        assertThat(world().idsLookedUp).isEqualTo(2_000 + wastedBeforeThatIsKnown);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 499, 500, 999, 1_000, 1_700, 3_000})
    void aRecordThatKillsTheProcessAsItIsDecodedIsTheOnlyOneBlamed(int before) {
        world().killsInDecoding = true;
        send(before, Kind.HEALTHY);
        Sent killer = sendOne(Kind.KILLER);
        send(2_000, Kind.HEALTHY);
        settle();

        assertThat(world().deadLetters()).containsExactly(killer);
        assertThat(world().starts).isLessThanOrEqualTo(8);
    }
}
