package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    void batchesReturnOnceTheLaneHasGotSomewhere() {
        for (int i = 0; i < 2; i++) {
            world().runFor(ofSeconds(5));
            world().nodes.get(0).kill();
        }
        send(3_000, Kind.HEALTHY);

        settle();

        assertThat(callSizes().subList(0, 1_000)).containsOnly(1);
        assertThat(callSizes().subList(1_000, world().calls.size())).containsOnly(500);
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
}
