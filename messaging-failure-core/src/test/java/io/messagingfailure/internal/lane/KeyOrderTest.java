package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyOrderTest extends EngineTest {

    @Test
    void aRetryHoldsItsOwnKeyAndNoOther() {
        List<Sent> waiting = send("a", Kind.FLAKY, Kind.HEALTHY);
        List<Sent> others = send("b", Kind.HEALTHY, Kind.HEALTHY);

        world().runFor(ofMillis(500));
        assertThat(world().applied()).containsExactlyElementsOf(others);

        settle();
        assertThat(world().applied().subList(2, 4)).isEqualTo(waiting);
    }

    @Test
    void nullKeysHaveNoOrder() {
        List<Sent> sent = send(null, Kind.FLAKY, Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactly(sent.get(1), sent.get(0));
    }

    @Test
    void aDeadLetterReleasesItsKey() {
        List<Sent> sent = send("a", Kind.OPAQUE, Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactly(sent.get(1));
    }

    @ParameterizedTest
    @CsvSource({"NAMED,true", "NAMED,false", "OPAQUE,true", "UNDECODABLE,false"})
    void aHeldKeyWaitsThroughARestartUntilItsDeadLetterIsReplayedOrDiscarded(Kind kind, boolean replay) {
        setup.holdKey = true;
        List<Sent> held = send("a", kind, Kind.HEALTHY);
        Sent other = sendOne(Kind.HEALTHY);
        world().runFor(ofMinutes(1));
        world().nodes.get(0).kill();
        Sent later = world().send("a", Kind.HEALTHY);
        world().runFor(ofMinutes(1));
        assertThat(world().applied()).containsExactly(other);

        if (replay) {
            held.get(0).mended = true;
            world().replay(held.get(0));
        } else {
            world().discard(held.get(0));
        }
        settle();

        assertThat(world().applied()).hasSize(replay ? 4 : 3).endsWith(held.get(1), later);
    }

    @Test
    void heldKeysDoNotFillTheInbox() {
        setup.holdKey = true;
        setup.maxPending = 10;
        send(50, Kind.NAMED);
        Sent healthy = sendOne(Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactly(healthy);
    }

    @Test
    void turningHoldKeyOffReleasesTheKeys() {
        setup.holdKey = true;
        List<Sent> sent = send("a", Kind.NAMED, Kind.HEALTHY);
        world().runFor(ofSeconds(5));

        setup.holdKey = false;
        world().nodes.get(0).kill();
        settle();

        assertThat(world().applied()).containsExactly(sent.get(1));
    }

    @Test
    void consumptionPausesWhileTheInboxIsFull() {
        setup.maxPending = 50;
        send("a", Kind.OPAQUE);
        IntStream.range(0, 199).forEach(i -> send("a", Kind.HEALTHY));

        world().runFor(ofSeconds(10));

        assertThat(world().inbox()).hasSize(50);
        assertThat(world().inKafka()).isEqualTo(150);
        assertThat(status().reason()).contains("max-pending");
        settle();
    }

    @Test
    void aNewOwnerWhoseClockIsBehindKeepsTheOrder() {
        Sent first = world().send("a", Kind.OPAQUE);
        world().runUntil(() -> !world().inbox().isEmpty(), ofSeconds(1));
        world().nodes.get(0).stop();
        first.mended = true;

        world().clock.advance(-60_000);
        Sent second = world().send("a", Kind.HEALTHY);
        world().start();
        settle();

        assertThat(world().applied()).containsExactly(first, second);
    }
}
