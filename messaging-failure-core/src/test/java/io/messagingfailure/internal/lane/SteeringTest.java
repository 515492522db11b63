package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.WaitingRequest;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators ask about waiting messages and running replays, in a serial lane and with parallel calls. */
@ParameterizedClass(name = "parallelism {0}")
@ValueSource(ints = {1, 8})
class SteeringTest extends EngineTest {

    static final class Slow extends SimHandler.Unclassified {}

    static final class Other extends SimHandler.Unclassified {}

    @Parameter
    int parallelism;

    /** What the handler names each of these messages with. */
    private final Map<Sent, RuntimeException> causes = new HashMap<>();

    @BeforeEach
    void retryAfterAnHour() {
        setup.parallelism = parallelism;
        setup.rules = rules -> {
            rules.on(Slow.class).scheduleRetry(ofHours(1), ofHours(1)).deadLetter();
            rules.on(Other.class).scheduleRetry(ofHours(1), ofHours(1)).deadLetter();
        };
    }

    private void useCauses() {
        world().script = (batch, write) -> {
            List<ItemFailure> failures = batch.stream()
                    .filter(work -> causes.containsKey(work.sent))
                    .map(work -> new ItemFailure(work, causes.get(work.sent)))
                    .toList();
            if (!failures.isEmpty()) {
                throw ApplyItemException.failAndReplayOthers(failures);
            }
            batch.forEach(write);
        };
    }

    private Sent waiting(String key, RuntimeException cause) {
        useCauses();
        Sent sent = world().send(key, Kind.OPAQUE);
        causes.put(sent, cause);
        world().runFor(ofSeconds(3));
        return sent;
    }

    private void pause(boolean paused) {
        world().control(now -> new Control(paused, now.resumes(), now.releases(), now.revision(), now.requests()));
    }

    @Test
    void oneCauseIsTriedNowAndItsKeyGoesOnInOrder() {
        Sent mended = waiting("a", new Slow());
        Sent other = waiting("b", new Other());
        Sent behind = world().send("a", Kind.HEALTHY);
        Failure cause = world().inboxRowOf(mended).failure();
        causes.clear();

        world().ask(false, cause);
        world().runFor(ofSeconds(3));

        assertThat(world().applied()).containsExactly(mended, behind);
        assertThat(world().inbox()).containsExactly(other);
    }

    @Test
    void theFirstFailureOfAMessageHasItsSqlStateAlready() {
        useCauses();
        Sent sent = world().send("a", Kind.OPAQUE);
        causes.put(sent, new IllegalStateException(new SQLException("no such column", "42703")));

        world().runUntil(
                        () -> world().inbox().contains(sent)
                                && world().inboxRowOf(sent).failure() != null,
                        ofSeconds(3));

        assertThat(sent.runs).isOne();
        assertThat(WaitingRequest.Cause.of(world().inboxRowOf(sent).failure()).code())
                .isEqualTo("SQL state 42703");
    }

    @Test
    void aTryThatFailsShowsItsFailureAndSpendsNoRetry() {
        Sent sent = waiting("a", new Slow());
        InboxRow before = world().inboxRowOf(sent);
        causes.put(sent, new Other());

        world().ask(false, null);
        world().runFor(ofSeconds(3));

        InboxRow after = world().inboxRowOf(sent);
        assertThat(sent.runs).isEqualTo(2);
        assertThat(after.failure().rootCauseType()).isEqualTo(Other.class.getName());
        assertThat(after.attempts()).isEqualTo(before.attempts());
        assertThat(after.dueAt()).isEqualTo(before.dueAt());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void givingUpOnACauseMakesItsDeadLettersWithNoCall(boolean holdKey) {
        setup.holdKey = holdKey;
        Sent hopeless = waiting("a", new Slow());
        Sent other = waiting("b", new Other());
        Sent behind = world().send("a", Kind.HEALTHY);
        world().runFor(ofSeconds(1));

        world().ask(true, world().inboxRowOf(hopeless).failure());
        world().runFor(ofSeconds(3));

        assertThat(world().deadLetters()).containsExactly(hopeless);
        assertThat(hopeless.runs).isOne();
        assertThat(deadLetterOf(hopeless).failure().stackTrace()).contains(Slow.class.getName());
        assertThat(world().applied()).isEqualTo(holdKey ? List.of() : List.of(behind));
        assertThat(world().inbox()).contains(other);
    }

    @Test
    void inAnOutageOnlyWhatHasFailedIsGivenUpAndOnlyOnce() {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        List<Sent> all = send(2_000, Kind.HEALTHY);
        world().runFor(ofSeconds(20));
        assertThat(status().state()).isEqualTo(HandlerState.SUSPENDED);
        pause(true);
        world().runFor(ofSeconds(5));
        List<Sent> failed = world().inbox().stream()
                .filter(sent -> world().inboxRowOf(sent).attempts().failed())
                .toList();

        world().ask(true, null);
        world().runFor(ofSeconds(2));
        pause(false);
        world().runFor(ofSeconds(20));
        world().nodes.get(0).stop();
        world().start();
        world().runFor(ofSeconds(20));
        world().outage = SimHandler.Outage.NONE;
        settle();

        assertThat(world().deadLetters()).hasSizeBetween(10, 200).containsExactlyInAnyOrderElementsOf(failed);
        assertThat(world().applied()).hasSize(all.size() - failed.size());
    }

    @Test
    void givingUpDuringARestartReachesTheNextOwner() {
        Sent sent = waiting("a", new Slow());
        world().nodes.get(0).stop();

        world().ask(true, null);
        world().start();
        world().runFor(ofSeconds(5));

        assertThat(world().deadLetters()).containsExactly(sent);
    }

    private List<Sent> deadLetters(int count, boolean mended) {
        List<Sent> all = send(count, Kind.NAMED);
        settle();
        all.forEach(sent -> {
            sent.mended = mended;
            sent.runs = 0;
        });
        return all;
    }

    @Test
    void aRateHoldsOverAllInstancesAndThroughAPause() {
        setup.partitions = 4;
        world().start();
        deadLetters(1_000, true);

        pause(true);
        world().replayAll(20, true);
        world().runFor(ofMinutes(1));
        pause(false);
        world().runFor(ofSeconds(10));

        assertThat(world().applied()).hasSizeBetween(160, 204);
        settle();
        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void aSlowReplayHoldsUpNeitherLiveTrafficNorAnotherReplay() {
        deadLetters(100, true);
        world().replayAll(1, true);
        Sent urgent = sendOne(Kind.NAMED);
        world().runFor(ofSeconds(2));
        urgent.mended = true;

        world().replay(urgent);
        Sent live = sendOne(Kind.HEALTHY);
        world().runFor(ofSeconds(2));

        assertThat(world().applied()).contains(urgent, live).hasSizeLessThan(8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledReplayLeavesTheRestAsTheyWereAndInOrder(boolean holdKey) {
        setup.holdKey = holdKey;
        setup.takesOne = true;
        IntStream.range(0, 600)
                .forEach(i -> world().send(i % 3 == 0 ? null : holdKey ? "key" + i : "key" + i % 20, Kind.NAMED));
        settle();
        world().sent.forEach(sent -> sent.mended = true);
        setup.callMillis = 200;

        long run = world().replayAll(0, true);
        world().runUntil(() -> world().applied().size() >= 120, ofMinutes(1));
        int before = world().applied().size();
        world().cancel(run);
        world().settle(ofSeconds(5));

        assertThat(world().applied()).hasSizeLessThanOrEqualTo(before + 2 * parallelism);
        assertThat(world().reported).as("none has failed again").hasSize(600);
        world().nodes.get(0).stop();
        world().start();
        Sent later = world().send(world().sent.get(599).key, Kind.IGNORED);
        world().runFor(ofSeconds(5));
        assertThat(world().inbox()).isEqualTo(holdKey ? List.of(later) : List.of());
        world().replayAll();
        settle();
        assertThat(world().deadLetters()).allMatch(sent -> !holdKey && later.key.equals(sent.key));
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, false", "true, true"})
    void aCallThatIsInProgressAtACancelCountsAndNoDeadLetterRunsTwice(boolean takesOne, boolean paused) {
        setup.takesOne = takesOne;
        List<Sent> all = deadLetters(300, true);
        setup.callMillis = 400;
        long run = world().replayAll(0, true);
        world().runUntil(() -> all.stream().filter(sent -> sent.runs > 0).count() > 20, ofMinutes(1));

        pause(paused);
        world().cancel(run);
        world().runFor(ofSeconds(3));

        assertThat(world().applied())
                .containsExactlyInAnyOrderElementsOf(
                        all.stream().filter(sent -> sent.runs > 0).toList());
        assertThat(world().queuedReplays()).isZero();
        pause(false);
        settle();
        assertThat(world().deadLetters()).hasSizeGreaterThan(100).allMatch(sent -> sent.runs == 0);
        world().replayAll();
        settle();
        assertThat(all).allMatch(sent -> sent.runs == 1);
    }

    @Test
    void aCancelEndsWhileTheLaneIsPausedInTheMiddleOfLiveMessages() {
        setup.takesOne = true;
        deadLetters(20, true);
        setup.callMillis = 400;
        send(200, Kind.HEALTHY);
        world().runFor(ofSeconds(2));
        pause(true);
        world().runFor(ofSeconds(2));

        world().cancel(world().replayAll(0, true));
        world().runFor(ofSeconds(3));

        assertThat(world().queuedReplays()).isZero();
    }

    @Test
    void aCallThatFailsAfterACancelIsNotRetried() {
        Sent sent = deadLetters(1, false).get(0);
        useCauses();
        causes.put(sent, new Slow());
        setup.callMillis = 2_000;
        long run = world().replayAll(0, true);
        world().runUntil(() -> sent.runs > 0, ofMinutes(1));

        world().cancel(run);
        world().settle(ofSeconds(10));

        assertThat(deadLetterOf(sent).failure().rootCauseType()).isEqualTo(Slow.class.getName());
    }

    @Test
    void aLiveMessageWaitsForAboutASecondOfASlowHandlersReplays() {
        setup.takesOne = true;
        deadLetters(2_000, true);
        setup.callMillis = 300;
        world().replayAll(0, false);

        for (int round = 0; round < 10; round++) {
            world().runFor(ofMillis(1_700));
            Sent live = sendOne(Kind.HEALTHY);
            world().runFor(ofMillis(2_500));
            assertThat(world().applied()).contains(live);
        }
        assertThat(world().applied()).hasSizeGreaterThan(100 * parallelism);
    }

    @Test
    void aReplayThatABypassPutsOffSaysSo() {
        setup.rules = rules -> rules.bypassFor(Slow.class);
        Sent sent = deadLetters(1, false).get(0);
        useCauses();
        causes.put(sent, new Slow());

        long run = world().replayAll(0, true);
        world().runFor(ofSeconds(3));

        assertThat(world().bypassedRuns()).containsExactly(Map.entry(run, Slow.class.getName()));
    }

    @Test
    void cancellingEndsTheRetriesOfAReplay() {
        Sent sent = deadLetters(1, false).get(0);
        useCauses();
        causes.put(sent, new Slow());
        long run = world().replayAll(0, true);
        world().runFor(ofSeconds(3));
        assertThat(world().inbox()).containsExactly(sent);

        world().cancel(run);
        world().settle(ofSeconds(3));

        assertThat(deadLetterOf(sent).failure().rootCauseType()).isEqualTo(Slow.class.getName());
    }

    @ParameterizedTest
    @ValueSource(strings = {"NAMED", "OPAQUE"})
    void aReplayStopsByItselfWhenMostFailAgain(Kind failing) {
        List<Sent> all = deadLetters(2_000, false);
        if (failing == Kind.OPAQUE) {
            world().outage = SimHandler.Outage.UNCLASSIFIED;
        }

        long run = world().replayAll(0, true);
        settle();

        assertThat(world().run(run).stopped()).isTrue();
        assertThat(all).filteredOn(sent -> sent.runs > 0).hasSizeBetween(ReplayRun.TRIAL, 2 * ReplayRun.TRIAL);
        assertThat(world().reported).hasSizeLessThanOrEqualTo(2_000 + 2 * ReplayRun.TRIAL);
        assertThat(world().deadLetters()).hasSize(2_000);
    }

    @Test
    void aReplayGoesOnIfAThirdFailsOrIfItIsToldTo() {
        List<Sent> all = deadLetters(900, false);
        all.forEach(sent -> sent.mended = sent.id % 3 > 0);

        world().replayAll(0, true);
        settle();
        assertThat(world().deadLetters()).hasSize(300);

        all.get(897).mended = true;
        world().replayAll(0, false);
        settle();
        assertThat(world().deadLetters()).hasSize(299);
    }
}
