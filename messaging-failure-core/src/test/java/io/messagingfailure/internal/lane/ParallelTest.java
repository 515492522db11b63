package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parallel calls, on the simulated clock. */
class ParallelTest extends EngineTest {

    @BeforeEach
    void slowSingleMessages() {
        setup.parallelism = 16;
        setup.takesOne = true;
        setup.callMillis = 200;
    }

    @ParameterizedTest
    @CsvSource({"1,1,true", "1,1,false", "6,3,true"})
    void asManyCallsRunAsTheHandlerAllowsWhateverItsPartitionsAndLanes(int partitions, int lanes, boolean keyed) {
        setup.partitions = partitions;
        setup.lanes = lanes;
        IntStream.range(0, 800).forEach(i -> world().send(keyed ? "key" + i % 200 : null, Kind.HEALTHY));

        world().settle(ofMillis(setup.callMillis * 800 / 16 + 1_000));

        Promise.assertAllKept(world());
        assertThat(world().mostCallsAtOnce()).isEqualTo(16);
        assertThat(world().calls).hasSize(800);
    }

    @Test
    void aLaneWithABacklogLeavesWorkersToTheOthers() {
        setup.partitions = 2;
        setup.lanes = 2;
        IntStream.range(0, 1_000).forEach(i -> world().send("k" + (char) ('A' + 2 * (i % 29)), Kind.HEALTHY));
        world().runFor(ofSeconds(1));

        Sent other = world().send("kB", Kind.HEALTHY);
        world().runFor(ofMillis(500));

        assertThat(other.envelope.partition())
                .isNotEqualTo(world().sent.get(0).envelope.partition());
        assertThat(world().applied()).contains(other).hasSizeLessThan(200);
    }

    @Test
    void aSlowCallHoldsBackOnlyItsOwnKeyAndIsNoStall() {
        List<Sent> slowKey = send("slow", Kind.HEALTHY, Kind.HEALTHY);
        slowFor(slowKey.get(0), ofMinutes(2));
        List<Sent> others = new ArrayList<>();
        for (int second = 0; second < 100; second++) {
            others.addAll(send(5, Kind.HEALTHY));
            send("slow", Kind.HEALTHY);
            world().runFor(ofSeconds(1));
            world().nodes.get(0).vigil().check();
            assertThat(status()).isEqualTo(Status.RUNNING);
        }

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(others);
        settle();
    }

    @Test
    void aCallThatIsAllThereIsAndDoesNotReturnIsReported() {
        slowFor(sendOne(Kind.HEALTHY), ofMinutes(2));

        world().runFor(ofSeconds(55));
        world().nodes.get(0).vigil().check();

        assertThat(status().reason()).startsWith("A call has not returned");
        settle();
    }

    @ParameterizedTest
    @CsvSource({"10,64", "100,1024"})
    void poisonThatFailsSoonerThanOthersSucceedIsNoOutage(int oneIn, int parallelism) {
        setup.parallelism = parallelism;
        setup.callMillis = 0;
        IntStream.range(0, 1_500).forEach(i -> sendOne(i % oneIn == 0 ? Kind.OPAQUE : Kind.HEALTHY));
        world().script = (batch, write) -> {
            if (batch.get(0).sent.kind == Kind.OPAQUE) {
                throw new SimHandler.Unclassified();
            }
            world().spend(ofMillis(600));
            batch.forEach(write);
        };

        settle();

        assertThat(world().states).containsOnly(HandlerState.RUNNING);
        assertThat(world().deadLetters()).hasSize(1_500 / oneIn);
        assertThat(world().applied()).allMatch(sent -> sent.runs == 1);
    }

    @Test
    void anOutageCostsAboutOneRoundOfCallsAndThenOnlyProbes() {
        send(2_000, Kind.HEALTHY);
        world().outage = SimHandler.Outage.UNCLASSIFIED;

        world().runFor(ofSeconds(1));
        assertThat(status().state()).isEqualTo(HandlerState.SUSPENDED);
        assertThat(world().calls.size()).isLessThanOrEqualTo(16 + 10 + 2);
        world().runFor(ofMinutes(5));
        assertThat(world().calls.size()).isLessThan(150);

        world().outage = SimHandler.Outage.NONE;
        world().settle(ofSeconds(30 + 2_000 / 16 / 5 + 2));
        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void retriesInPlaceDoNotDrawInTheBacklog() {
        setup.rules = rules ->
                rules.on(SimHandler.Unclassified.class).retry(ofSeconds(20)).deadLetter();
        send(400, Kind.HEALTHY);
        world().outage = SimHandler.Outage.UNCLASSIFIED;

        world().runFor(ofSeconds(10));

        assertThat(world().calls.size()).isBetween(16, 32);
        world().outage = SimHandler.Outage.NONE;
        settle();
    }

    @Test
    void callsThatAreBypassedTogetherMakeOnePause() {
        send(100, Kind.HEALTHY);
        world().outage = SimHandler.Outage.BYPASSED;
        world().runFor(ofMillis(900));
        assertThat(status().state()).isEqualTo(HandlerState.PAUSED);

        world().outage = SimHandler.Outage.NONE;

        world().settle(ofSeconds(3));
    }

    @ParameterizedTest
    @ValueSource(ints = {40, 100_000})
    void theCallsOfABatchHandlerStayLargeAndStillRunSideBySide(int keys) {
        setup.takesOne = false;
        setup.batchSize = 50;
        setup.parallelism = 4;
        IntStream.range(0, 4_000).forEach(i -> world().send("key" + i % keys, Kind.HEALTHY));

        world().settle(ofMillis(setup.callMillis * 4_000 / 50 / 4 * 3 / 2));

        assertThat(world().mostCallsAtOnce()).isEqualTo(4);
        Promise.assertAllKept(world());
    }

    @Test
    void aPartitionIsHandedOverOnlyWhenItsCallsHaveEndedAndTheOthersGoOn() {
        setup.partitions = 2;
        List<Sent> slow = List.of(world().send("kA", Kind.HEALTHY), world().send("kB", Kind.HEALTHY));
        slowFor(slow.get(0), ofSeconds(20), slow.get(1));
        world().runFor(ofSeconds(1));
        send("kA", Kind.HEALTHY);
        send("kB", Kind.HEALTHY);

        world().start();
        settle();

        assertThat(world().sent).allMatch(sent -> sent.runs == 1);
    }

    @Test
    void aStopWaitsForTheCallsInFlightAndLeavesTheRestInTheInbox() {
        send(100, Kind.HEALTHY);
        world().runFor(ofMillis(100));

        world().nodes.get(0).stop();

        assertThat(world().applied()).hasSize(16);
        assertThat(world().inbox()).hasSize(84);
        setup.parallelism = 1;
        world().start();
        settle();
        assertThat(world().calls).hasSize(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aCommitThatTheDatabaseHasLostIsRepeatedBeforeTheNextOfItsKey(int messages) {
        List<Sent> sent = IntStream.range(0, messages)
                .mapToObj(i -> world().send("key", Kind.HEALTHY))
                .toList();
        world().runFor(ofMillis(100));
        Runnable restore = world().backUp();
        world().runFor(ofMillis(200));
        assertThat(world().applied()).hasSize(1);

        restore.run();
        world().settle(ofSeconds(3));

        assertThat(world().applied()).containsExactlyElementsOf(sent);
    }

    @Test
    void copiesUnderDifferentKeysRunOnceEvenWithNoTransaction() {
        setup.transactional = false;
        List<Sent> copies = new ArrayList<>(send(3, Kind.HEALTHY));
        copies.forEach(copy -> copy.messageId = "id");
        world().runFor(ofMillis(100));
        sendOne(Kind.HEALTHY).messageId = "id";

        settle();

        assertThat(world().calls).containsExactly(copies.subList(0, 1));
        assertThat(world().count(LaneListener.Count.DUPLICATE)).isEqualTo(3);
    }

    @Test
    void theBacklogOfFewKeysWaitsInTheInboxAndIsReadOnce() {
        setup.callMillis = 5;
        setup.maxPending = 1_000;
        setup.batchBytes = 200_000;
        IntStream.range(0, 1_500).forEach(i -> world().send("key" + i % 2, Kind.HEALTHY));

        world().runFor(ofMillis(50));
        assertThat(world().inbox()).hasSizeBetween(900, 1_000);
        settle();

        assertThat(world().rowsLoaded).isLessThanOrEqualTo(1_500);
    }

    @Test
    void theBacklogOfManyKeysIsNotAllInMemory() {
        setup.batchBytes = 100 * LaneSettings.weight(16);
        IntStream.range(0, 3_000).forEach(i -> world().send("key" + i % 15, Kind.HEALTHY));
        world().runFor(ofSeconds(5));

        assertThat(world().inbox()).hasSizeGreaterThan(2_500);
        assertThat(world().rowsLoaded - world().applied().size()).isLessThanOrEqualTo(200);
    }

    @Test
    void aFullInboxIsReportedIfItLeavesWorkersIdle() {
        setup.maxPending = 100;
        send(400, Kind.HEALTHY);
        settle();
        assertThat(world().states).containsOnly(HandlerState.RUNNING);

        IntStream.range(0, 200).forEach(i -> world().send("one", Kind.HEALTHY));
        world().runFor(ofMillis(100));
        world().states.clear();
        world().runFor(ofSeconds(10));

        assertThat(world().states).containsOnly(HandlerState.PAUSED);
        assertThat(status().reason()).contains("max-pending");
        settle();
    }

    @Test
    void aBacklogBehindASlowKeyIsReadAtTwoThousandASecond() {
        IntStream.range(0, 12_000).forEach(i -> world().send("one", Kind.HEALTHY));
        Sent other = sendOne(Kind.HEALTHY);

        world().runFor(ofSeconds(2));
        assertThat(world().inbox().size()).isBetween(5_500, 7_000);
        world().runFor(ofMillis(3_500));
        assertThat(world().applied()).contains(other);
    }

    @Test
    void aCallThatHasNotEnteredTheHandlerAtAPauseWaitsForTheResume() {
        send(100, Kind.HEALTHY);
        world().workersStartAfter = ofSeconds(5);
        world().runFor(ofSeconds(1));

        world().control(now -> new Control(true, now.resumes(), now.releases(), now.revision()));
        world().runFor(ofSeconds(10));

        assertThat(world().calls).isEmpty();
        world().resume();
        settle();
        assertThat(world().calls).hasSize(100);
    }

    @Test
    void aKillDoesNotEndParallelCalls() {
        send(1_000, Kind.HEALTHY);
        world().runFor(ofSeconds(1));

        world().nodes.get(0).kill();

        world().settle(ofMillis(1_000 / 16 * 200 + 5_000));
        Promise.assertAllKept(world());
    }

    @Test
    void aMessageThatKillsTheProcessTakesNoneOfItsNeighboursWithIt() {
        send(20, Kind.HEALTHY);
        Sent killer = sendOne(Kind.KILLER);
        send(100, Kind.HEALTHY);

        settle();

        assertThat(world().deadLetters()).containsExactly(killer);
    }

    @Test
    void aWorkerThatIgnoresItsInterruptIsAbandonedAndCommitsNothing() {
        setup.timeout = ofSeconds(2);
        Sent deaf = sendOne(Kind.DEAF);
        send(100, Kind.HEALTHY);

        settle();

        assertThat(world().deadLetters()).containsExactly(deaf);
        assertThat(world().applied()).hasSize(100).allMatch(sent -> sent.runs == 1);
    }

    private void slowFor(Sent slow, Duration time, Sent... more) {
        world().script = (batch, write) -> {
            if (batch.get(0).sent.equals(slow) || List.of(more).contains(batch.get(0).sent)) {
                world().spend(time);
            }
            batch.forEach(write);
        };
    }
}
