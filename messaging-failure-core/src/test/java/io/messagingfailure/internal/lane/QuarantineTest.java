package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import io.messagingfailure.simulation.World;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuarantineTest extends EngineTest {

    @ParameterizedTest
    @CsvSource({
        "1,1,0,0,false",
        "1,1,3000,3000,false",
        "1,1,700,0,true",
        "4,1,9000,9000,false",
        "6,3,9000,9000,false",
        "6,3,2000,2000,true"
    })
    void aMessageThatKillsTheProcessIsDeadLetteredWithinEightStarts(
            int partitions, int lanes, int before, int after, boolean inboxAlways) {
        setup.partitions = partitions;
        setup.lanes = lanes;
        setup.inboxAlways = inboxAlways;
        for (long seed = 1; seed <= 10; seed++) {
            World world = new World(seed, setup);
            world.send(before, Kind.HEALTHY);
            Sent killer = world.send("killer", Kind.KILLER);
            world.send(after, Kind.HEALTHY);
            world.start();

            world.settle(ofMinutes(10));

            assertThat(world.deadLetters()).containsExactly(killer);
            assertThat(world.starts).as("starts with seed %d", seed).isLessThanOrEqualTo(8);
            Promise.assertAllKept(world);
        }
    }

    @Test
    void killsDuringAnOutageInWhichEveryCallHangsBlameNobody() {
        send(50, Kind.HEALTHY);
        world().script = (batch, write) -> {
            world().clock.advance(60_000);
            throw world().nodes.get(0).kill();
        };

        world().runUntil(() -> world().starts == 30, ofHours(1));
        world().script = null;

        settle();
        assertThat(world().applied()).hasSize(50);
    }

    @Test
    void cleanRestartsAndCrashesFarApartLeaveBatchesWhole() {
        for (int i = 0; i < 3; i++) {
            world().runFor(ofMinutes(2));
            world().nodes.get(0).kill();
            world().runFor(ofSeconds(5));
            world().nodes.get(0).stop();
            world().start();
        }
        send(10, Kind.HEALTHY);

        settle();

        assertThat(callSizes()).containsExactly(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 300, 1_000})
    void killsFromOutsideCostAFewCalls(int millisApart) {
        setup.partitions = 4;
        setup.callMillis = 50;
        world().send(100_000, Kind.HEALTHY);
        long[] killAt = {0};
        world().script = (batch, write) -> {
            killAt[0] = killAt[0] == 0 ? world().clock.millis() + millisApart : killAt[0];
            if (world().starts <= 8 && world().clock.millis() >= killAt[0]) {
                killAt[0] = 0;
                throw world().nodes.get(0).kill();
            }
            batch.forEach(write);
        };

        settle();

        assertThat(world().starts).isEqualTo(9);
        assertThat(world().calls).hasSizeLessThanOrEqualTo(100_000 / 500 + 8 * 10);
    }

    @Test
    void whatWasNotInFlightAtACrashRunsInWholeBatches() {
        for (int i = 0; i < 2; i++) {
            world().runFor(ofSeconds(5));
            world().nodes.get(0).kill();
        }
        send(3_000, Kind.HEALTHY);
        settle();

        assertThat(callSizes()).containsOnly(500);
        assertThat(world().rowsWritten).isEqualTo(1_000);
    }

    @Test
    void aMessageIsBlamedAfterFiveCallsInARowThatNeverReturnedInEverSmallerGroups() {
        Sent killer = sendOne(Kind.KILLER);
        send(499, Kind.HEALTHY);
        settle();

        assertThat(world().calls)
                .filteredOn(call -> call.contains(killer))
                .extracting(List::size)
                .containsExactly(500, 500, 63, 8, 1, 1);
    }

    @Test
    void aCallThatReturnsLeavesNoStrike() {
        world().runFor(ofSeconds(5));
        world().nodes.get(0).kill();
        world().outage = SimHandler.Outage.BYPASSED;
        Sent sent = sendOne(Kind.HEALTHY);

        world().runUntil(() -> sent.runs == 3, ofMinutes(1));

        assertThat(sent.runs).isEqualTo(3);
        assertThat(world().inboxRowOf(sent).attempts().strikes()).isZero();
    }
}
