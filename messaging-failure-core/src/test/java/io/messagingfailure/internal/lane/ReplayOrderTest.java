package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayOrderTest extends EngineTest {

    @Test
    void liveTrafficGoesBeforeReplaysAndFailedReplaysNeverSuspend() {
        List<Sent> poison = send(2_000, Kind.NAMED);
        settle();
        world().script = (batch, write) -> {
            if (batch.get(0).sent.kind == Kind.NAMED) {
                throw new SimHandler.Unclassified();
            }
            batch.forEach(write);
        };
        world().calls.clear();

        world().replayAll();
        send(2_000, Kind.HEALTHY);
        settle();

        assertThat(world().calls.subList(0, 3)).allMatch(call -> call.get(0).kind == Kind.HEALTHY);
        assertThat(world().deadLetters()).isEqualTo(poison);
        assertThat(world().states).containsOnly(HandlerState.RUNNING);
    }

    private void failWhile(Predicate<Sent> fails, Supplier<RuntimeException> failure) {
        world().script = (batch, write) -> {
            if (batch.stream().anyMatch(work -> fails.test(work.sent))) {
                throw failure.get();
            }
            batch.forEach(write);
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayThatRetriesHoldsLaterReplaysOfItsKeyButNoLiveMessage(boolean restart) {
        List<Sent> dead = send("a", Kind.NAMED, Kind.NAMED);
        settle();
        failWhile(sent -> sent.equals(dead.get(0)) && !sent.mended, SimHandler.Unclassified::new);
        dead.forEach(world()::replayEvenIfOvertaken);
        world().runFor(ofSeconds(2));
        if (restart) {
            world().nodes.get(0).kill();
        }

        Sent live = world().send("a", Kind.HEALTHY);
        world().runFor(ofSeconds(5));

        assertThat(world().applied()).containsExactly(live);
        dead.get(0).mended = true;
        settle();
        assertThat(world().applied()).containsExactly(live, dead.get(0), dead.get(1));
    }

    @Test
    void aReplayDoesNotOvertakeAnEarlierMessageThatStillWaits() {
        List<Sent> sent = send("a", Kind.THROTTLED, Kind.NAMED);
        world().runFor(ofMillis(500));

        sent.get(1).mended = true;
        world().replay(sent.get(1));
        settle();

        assertThat(world().applied()).isEqualTo(sent);
    }

    @Test
    void aBypassedReplayPausesNoLiveTrafficAndCanBeDiscarded() {
        Sent dead = sendOne(Kind.NAMED);
        settle();
        failWhile(dead::equals, SimHandler.GatewayDown::new);
        world().replay(dead);
        world().runFor(ofSeconds(30));
        Sent live = sendOne(Kind.HEALTHY);
        world().runFor(ofSeconds(1));
        assertThat(world().applied()).containsExactly(live);
        int runs = dead.runs;

        world().discard(dead);
        world().runFor(ofMinutes(1));

        assertThat(dead.runs).isEqualTo(runs).isGreaterThan(2);
        assertThat(world().states).containsOnly(HandlerState.RUNNING);
    }

    @Test
    void aLargeReplayThatFailsKeepsABoundedNumberInTheLane() {
        setup.callMillis = 0;
        List<Sent> dead = send(8_000, Kind.NAMED);
        settle();
        world().script = (batch, write) -> {
            throw ApplyItemException.failAndReplayOthers(batch.stream()
                    .map(work -> new ItemFailure(work, new SimHandler.Unclassified()))
                    .toList());
        };

        world().replayAll();
        world().runFor(ofSeconds(10));

        assertThat(world().inbox()).hasSizeBetween(1, 5_500);
        settle();
        assertThat(world().deadLetters()).isEqualTo(dead);
    }

    @Test
    void aReplayThatIsBypassedOnItsRetryWaitsInTheInboxAndPausesNothing() {
        Sent dead = sendOne(Kind.NAMED);
        settle();
        failWhile(dead::equals, SimHandler.Unclassified::new);
        world().replay(dead);
        world().runFor(ofMillis(500));
        failWhile(dead::equals, SimHandler.GatewayDown::new);
        world().runFor(ofSeconds(30));

        Sent live = sendOne(Kind.HEALTHY);
        world().runFor(ofSeconds(1));
        assertThat(world().applied()).containsExactly(live);
        assertThat(world().states).containsOnly(HandlerState.RUNNING);

        failWhile(sent -> false, null);
        settle();
        assertThat(world().applied()).containsExactly(live, dead);
    }

    @Test
    void aReplayGetsItsTurnThoughLiveTrafficNeverLetsUp() {
        setup.batchSize = 10;
        Sent dead = sendOne(Kind.NAMED);
        settle();
        dead.mended = true;
        send(1_000, Kind.HEALTHY);
        world().replay(dead);

        settle();

        assertThat(world().applied().indexOf(dead)).isLessThanOrEqualTo(16 * 10);
    }
}
