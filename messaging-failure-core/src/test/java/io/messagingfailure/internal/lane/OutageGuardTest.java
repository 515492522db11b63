package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.QuietLogs;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.Setup;
import io.messagingfailure.simulation.SimHandler.Outage;
import io.messagingfailure.simulation.World;
import io.messagingfailure.support.Suite;
import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Default settings and 10,000 keys, on the simulated clock. */
@ExtendWith(QuietLogs.class)
@ParameterizedClass(name = "{0} partitions, {1} lanes, inbox always {2}, seed {3}")
@MethodSource("layouts")
class OutageGuardTest {

    @Parameter(0)
    int partitions;

    @Parameter(1)
    int lanes;

    @Parameter(2)
    boolean inboxAlways;

    @Parameter(3)
    long seed;

    private World world;

    static Stream<Object[]> layouts() {
        long first = Long.getLong("firstSeed", 1);
        if (Suite.QUICK) {
            return Stream.<Object[]>of(new Object[] {4, 1, false, first});
        }
        return LongStream.range(first, first + Integer.getInteger("rounds", 1))
                .boxed()
                .flatMap(seed -> Stream.of(new int[] {1, 1}, new int[] {4, 1}, new int[] {6, 3})
                        .flatMap(layout -> Stream.of(false, true)
                                .map(always -> new Object[] {layout[0], layout[1], always, seed})));
    }

    @BeforeEach
    void start() {
        Setup setup = new Setup();
        setup.partitions = partitions;
        setup.lanes = lanes;
        setup.inboxAlways = inboxAlways;
        world = new World(seed, setup);
        world.start();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCLASSIFIED", "NOTHING_DECODES", "DESERIALIZER_DOWN"})
    void tenMinutesOfTotalFailureLeaveTheBacklogWaiting(Outage outage) {
        world.send(100_000, Kind.HEALTHY);
        world.outage = outage;

        world.runFor(ofMinutes(10));

        assertThat(world.nodes.get(0).statuses()).allMatch(status -> status.state() == HandlerState.SUSPENDED);
        assertThat(world.calls.size()).isLessThanOrEqualTo(150 * lanes);
        if (lanes == 1 && !inboxAlways) {
            assertThat(world.inKafka()).isGreaterThan(80_000);
        }
        world.outage = Outage.NONE;
        assertThat(world.runUntil(this::allLanesHaveResumed, ofSeconds(30))).isTrue();
        assertAllAppliedAfter(ofMinutes(1));
    }

    @ParameterizedTest
    @CsvSource({"UNCLASSIFIED,true", "UNCLASSIFIED,false", "NOTHING_DECODES,true"})
    void restartsEveryMinuteOfAnOutageMakeNoDeadLetter(Outage outage, boolean killed) {
        world.send(30_000, Kind.HEALTHY);
        world.outage = outage;

        for (int minute = 0; minute < 10; minute++) {
            world.runFor(ofMinutes(1));
            if (killed) {
                world.nodes.get(0).kill();
            } else {
                world.nodes.get(0).stop();
                world.start();
            }
        }

        world.outage = Outage.NONE;
        assertAllAppliedAfter(ofMinutes(5));
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCLASSIFIED", "NOTHING_DECODES"})
    void aBadDeployDoesNotDrainWhatWaitsForATransientFailureToEnd(Outage outage) {
        world.outage = Outage.HALF_REFUSED;
        for (int i = 0; i < 300; i++) {
            world.send(1, Kind.HEALTHY);
            world.runFor(ofMillis(100));
        }
        assertThat(world.inbox()).hasSizeGreaterThan(100);

        world.outage = outage;
        world.runFor(ofMinutes(10));
        world.outage = Outage.NONE;
        world.settle(ofMinutes(10));

        assertThat(world.deadLetters()).hasSizeLessThanOrEqualTo((world.setup.threshold - 1) * lanes);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 50, 400})
    void flappingMakesNoHealthyDeadLetter(int callMillis) {
        world.setup.callMillis = callMillis;
        world.send(40_000, Kind.HEALTHY);

        for (int cycle = 0; cycle < 60; cycle++) {
            world.outage = Outage.UNCLASSIFIED;
            world.send(500, Kind.HEALTHY);
            world.runFor(ofSeconds(40));
            world.outage = Outage.NONE;
            world.runFor(ofSeconds(2));
        }

        assertAllAppliedAfter(ofHours(1));
    }

    @Test
    void eachOfFifteenPoisonsAnHourApartIsDeadLetteredAfterItsRetriesIfOthersSucceed() {
        for (int i = 1; i <= 15; i++) {
            for (int healthy = 0; healthy < 4; healthy++) {
                world.send("key" + i, Kind.HEALTHY);
            }
            world.runFor(ofSeconds(1));
            Sent poison = world.send("key" + i, Kind.OPAQUE);
            world.runFor(ofSeconds(20));
            assertThat(world.deadLetters()).hasSize(i - 1);
            world.runFor(ofSeconds(4));
            assertThat(world.deadLetters()).hasSize(i);
            assertThat(poison.runs).isEqualTo(4);
            world.runFor(ofHours(1));
        }

        assertThat(world.states).containsOnly(HandlerState.RUNNING);
    }

    @ParameterizedTest
    @CsvSource({"OPAQUE,200,false", "OPAQUE,20000,false", "UNDECODABLE,5000,false", "UNDECODABLE,5000,true"})
    void aThousandPoisonsInARowLetHealthyMessagesPassAndGoAsThoseEarnIt(
            Kind kind, int healthy, boolean ownDeserializer) {
        world.ownDeserializer = ownDeserializer;
        world.send(1_000, kind);
        world.send(healthy, Kind.HEALTHY);

        assertThat(world.runUntil(() -> !world.applied().isEmpty(), ofMinutes(1)))
                .isTrue();

        world.runFor(ofMinutes(5));
        assertThat(world.deadLetters()).hasSizeLessThanOrEqualTo(9 * lanes + healthy / 4);
        if (healthy < 20_000) {
            world.release();
            for (int i = 0; i < 5; i++) {
                world.runFor(ofMinutes(1));
                world.release();
            }
        }
        world.settle(ofMinutes(5));
        assertThat(world.deadLetters()).hasSize(1_000);
        assertThat(world.applied()).hasSize(healthy);
        Promise.assertAllKept(world);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 0.1})
    void steadyPoisonDoesNotSuspend(double share) {
        for (int second = 0; second < 60; second++) {
            for (int i = 0; i < (second == 0 ? 10_000 : 200); i++) {
                world.send(1, world.random.nextDouble() < share ? Kind.OPAQUE : Kind.HEALTHY);
            }
            world.runFor(ofSeconds(1));
        }
        world.settle(ofMinutes(15));

        assertThat(world.states).containsOnly(HandlerState.RUNNING);
        Promise.assertAllKept(world);
    }

    @ParameterizedTest
    @CsvSource({"REFUSED,1,200", "REFUSED,1,20", "HALF_REFUSED,100,10"})
    void tenMinutesOfRefusedConnectionsMakeNoDeadLetter(Outage outage, int messages, int everySeconds) {
        world.outage = outage;

        for (int second = 0; second < 600; second += everySeconds) {
            world.send(messages, Kind.HEALTHY);
            world.runFor(ofSeconds(everySeconds));
        }

        world.outage = Outage.NONE;
        assertAllAppliedAfter(ofMinutes(6));
    }

    @Test
    void anOutageInTheMiddleOfAnIsolationMakesNoHealthyDeadLetter() {
        world.send(200, Kind.HEALTHY);
        Sent poison = world.send("poison", Kind.OPAQUE);
        world.send(5_000, Kind.HEALTHY);
        world.runUntil(() -> poison.runs == 2, ofSeconds(5));

        world.outage = Outage.UNCLASSIFIED;
        world.runFor(ofMinutes(10));
        world.outage = Outage.NONE;

        world.settle(ofMinutes(5));
        assertThat(world.deadLetters()).containsExactly(poison);
        Promise.assertAllKept(world);
    }

    private boolean allLanesHaveResumed() {
        return !world.applied().isEmpty()
                && world.nodes.get(0).statuses().stream().noneMatch(status -> status.state() == HandlerState.SUSPENDED);
    }

    private void assertAllAppliedAfter(Duration limit) {
        world.settle(limit);
        assertThat(world.deadLetters().size()).as("dead letters").isZero();
        assertThat(world.applied().size()).isEqualTo(world.sent.size());
        Promise.assertAllKept(world);
    }
}
