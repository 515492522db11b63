package io.messagingfailure.internal.lane;

import static io.messagingfailure.engine.control.HandlerState.RUNNING;
import static io.messagingfailure.engine.control.HandlerState.SUSPENDED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.rules.RetryDefaults;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An unclassified failure becomes a dead letter only on evidence that the handler works. Settings are the defaults. */
class EvidenceTest extends EngineTest {

    private boolean mended;

    private void failWhere(Predicate<Sent> fails) {
        failWhere(fails, SimHandler.Unclassified::new);
    }

    private void failWhere(Predicate<Sent> fails, Supplier<Exception> failure) {
        world().script = (batch, write) -> {
            if (!mended && batch.stream().anyMatch(work -> fails.test(work.sent))) {
                throw failure.get();
            }
            batch.forEach(write);
        };
    }

    /** Sends twenty messages a second, with keys drawn from {@code keys}. */
    private void traffic(int seconds, int keys) {
        for (int i = 0; i < 20 * seconds; i++) {
            world().send("key" + world().random.nextInt(keys), Kind.HEALTHY);
            world().runFor(ofMillis(50));
        }
    }

    private static int keyOf(Sent sent) {
        return Integer.parseInt(sent.key.substring("key".length()));
    }

    private void assertWorkResumesWithinThirtySeconds() {
        List<Sent> waiting = world().inbox();
        mended = true;
        world().outage = SimHandler.Outage.NONE;
        world().runFor(ofSeconds(30));
        assertThat(world().inbox()).doesNotContainAnyElementsOf(waiting);
        assertThat(status().state()).isEqualTo(RUNNING);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 200})
    void eventsThatTheHandlerIgnoresDoNotCondemnTheBacklog(int ignored) {
        failWhere(sent -> !sent.key.equals("ignored"));
        send(1_200, Kind.HEALTHY);
        world().runFor(ofMinutes(1));
        for (int i = 0; i < ignored; i++) {
            send("ignored", Kind.HEALTHY);
            send(5, Kind.HEALTHY);
            world().runFor(ofSeconds(5));
        }
        world().runFor(ofMinutes(5));

        assertThat(world().applied()).isNotEmpty();
        assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(9);
        assertThat(status().state()).isEqualTo(SUSPENDED);
        mended = true;
        world().settle(ofMinutes(1));
    }

    @ParameterizedTest(name = "{0} keys, {1} in a hundred fail, by key {2}")
    @CsvSource({
        "1000000,50,false",
        "1000,50,false",
        "100,50,false",
        "20,50,false",
        "1000000,30,false",
        "1000000,90,false",
        "1000,50,true",
        "100,50,true",
        "40,50,true",
        "10,50,true",
        "2,50,true"
    })
    void aPartialOutageCostsAtMostTwentyAndOtherKeysFlow(int keys, int percent, boolean byKey) {
        traffic(30, keys);
        int from = world().sent.size();
        Predicate<Sent> fails = sent -> sent.id >= from
                && (byKey
                        ? keyOf(sent) % 2 == 0
                        : Math.floorMod(new Random(sent.id * 0x9e3779b97f4a7c15L).nextInt(), 100) < percent);
        failWhere(fails);

        traffic(180, keys);

        assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(20);
        assertThat(status().state()).isEqualTo(SUSPENDED);
        if (percent <= 50 && (byKey || keys > 1_000)) {
            assertThat(status().reason()).contains("outage-guard");
            world().runFor(ofSeconds(10));
            Set<String> failedKeys =
                    world().sent.stream().filter(fails).map(sent -> sent.key).collect(Collectors.toSet());
            assertThat(world().inbox()).allMatch(sent -> failedKeys.contains(sent.key));
        }
        assertWorkResumesWithinThirtySeconds();
    }

    @Test
    void aPartialOutageIsReportedWithinAMinuteAndRestartsDoNotMakeItDearer() {
        failWhere(sent -> sent.id % 2 == 0);
        traffic(60, 1_000_000);
        assertThat(status().state()).isEqualTo(SUSPENDED);
        assertThat(status().reason()).contains("messaging.dead-letter.outage-guard.failure-ratio", "Unclassified");

        for (int i = 0; i < 10; i++) {
            world().nodes.get(0).kill();
            traffic(40, 1_000_000);
        }

        assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(20);
        assertWorkResumesWithinThirtySeconds();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDayOfOutageOnAQuietTopicCostsNineBeforeReleaseAfterAndAtMostNineteen(boolean restarts) {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        for (int i = 1; i <= 72; i++) {
            sendOne(Kind.HEALTHY);
            world().runFor(ofMinutes(20));
            assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(i < 12 ? 9 : 19);
            if (restarts) {
                world().nodes.get(0).kill();
            }
        }
        world().runFor(ofSeconds(5));

        assertWorkResumesWithinThirtySeconds();
    }

    @Test
    void nineKeysThatAreRefusedForNinetyMinutesCostNothingAndTheStateSaysWhy() {
        world().outage = SimHandler.Outage.REFUSED;
        send(9, Kind.HEALTHY);

        world().runFor(ofMinutes(1));
        assertThat(status().state()).isEqualTo(SUSPENDED);
        assertThat(status().reason()).contains("ConnectException");
        world().runFor(ofMinutes(89));

        assertThat(world().deadLetters()).isEmpty();
        assertWorkResumesWithinThirtySeconds();
    }

    @ParameterizedTest(name = "{0} keys with {1} poisons and {2} healthy records each")
    @CsvSource({"20,1,1", "20,3,1", "20,1,50", "20,3,50", "20,3,2000", "12,1,1", "5,3,2", "9,2,1", "50,2,3"})
    void poisonAtTheHeadOfEveryKeyNeedsNoOperator(int keys, int poisons, int healthy) {
        for (int i = 0; i < poisons + healthy; i++) {
            for (int key = 0; key < keys; key++) {
                send("key" + key, i < poisons ? Kind.OPAQUE : Kind.HEALTHY);
            }
        }

        settle();

        assertThat(world().deadLetters()).hasSize(keys * poisons);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 20})
    void anOutageOnFewKeysCostsAtMostNine(int keys) {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        traffic(120, keys);

        world().runFor(ofMinutes(55));

        assertThat(world().deadLetters()).hasSizeLessThanOrEqualTo(9);
        assertWorkResumesWithinThirtySeconds();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 40, 300})
    void aHealthyMessageAfterARunOfUnknownEventsWaitsAboutASecond(int secondsLater) {
        send(31, Kind.UNDECODABLE);
        world().runFor(ofSeconds(secondsLater));

        Sent healthy = sendOne(Kind.HEALTHY);
        world().runFor(ofMillis(1_100));

        assertThat(world().applied()).containsExactly(healthy);
    }

    @Test
    void aSuspendedLaneTriesAtMostOneNewMessageASecond() {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        traffic(120, 1_000_000);
        world().calls.clear();

        traffic(60, 1_000_000);

        // Two rounds of probes come on top.
        assertThat(world().calls).hasSizeBetween(55, 66);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 10})
    void anOperatorsReleaseFreesKeysWhoseHeadAlwaysFailsTransiently(int keys) {
        failWhere(sent -> sent.id < keys, UnknownHostException::new);
        for (int i = 0; i < 3 * keys; i++) {
            send("key" + i % keys, Kind.HEALTHY);
        }
        world().runFor(ofMinutes(70));
        assertThat(world().deadLetters()).isEmpty();

        world().release();
        world().runFor(ofSeconds(5));

        assertThat(world().deadLetters()).hasSize(keys);
        assertThat(world().applied()).hasSize(2 * keys);
        assertThat(status().state()).isEqualTo(RUNNING);
    }

    @ParameterizedTest
    @CsvSource({"true,false", "true,true", "false,false", "false,true"})
    void aFullInboxMovesAgainWithinThirtySecondsAndAtOnceOnResume(boolean isTransient, boolean resumes) {
        setup.maxPending = 200;
        failWhere(
                sent -> keyOf(sent) % 10 == 0, isTransient ? UnknownHostException::new : SimHandler.Unclassified::new);
        traffic(400, 50);
        assertThat(status().reason()).contains("max-pending");

        mended = true;
        if (resumes) {
            world().resume();
        }
        world().runFor(ofSeconds(resumes ? 2 : 30));

        assertThat(world().inbox()).isEmpty();
        assertThat(world().inKafka()).isZero();
    }

    @Test
    void resumeMakesASuspendedLaneTryAtOnce() {
        world().outage = SimHandler.Outage.REFUSED;
        send(5_000, Kind.HEALTHY);
        world().runFor(ofMinutes(5));
        int calls = world().calls.size();
        world().runUntil(() -> world().calls.size() >= calls + 2, ofMinutes(1));

        world().outage = SimHandler.Outage.NONE;
        world().resume();
        world().runFor(ofSeconds(2));

        assertThat(world().applied()).hasSize(5_000);
    }

    @Test
    void everyFourSuccessesEarnADeadLetterAndIdleTimeEarnsNone() {
        for (int i = 0; i < 12; i++) {
            sendOne(Kind.OPAQUE);
            sendOne(Kind.HEALTHY);
            world().runFor(ofMinutes(1));
        }
        world().runFor(ofMinutes(30));
        int dead = world().deadLetters().size();
        assertThat(dead).isEqualTo(9 + 3);

        send(2, Kind.OPAQUE);
        send(3, Kind.HEALTHY);
        world().runFor(ofMinutes(10));
        assertThat(world().deadLetters()).hasSize(dead);
        sendOne(Kind.HEALTHY);
        world().runFor(ofSeconds(1));
        assertThat(world().deadLetters()).hasSize(dead + 1);
    }

    @Test
    void oneHeldMessageIsTriedEveryTenSeconds() {
        failWhere(sent -> sent.id % 2 == 0);
        traffic(10, 1_000_000);
        world().runFor(ofMinutes(1));
        world().calls.clear();

        world().runFor(ofSeconds(100));

        assertThat(world().calls).hasSize(10);
    }

    @Test
    void anOperatorsReleaseFreesAllThatAreOutOfRetries() {
        failWhere(sent -> sent.id % 2 == 0);
        traffic(10, 1_000_000);
        world().runFor(ofMinutes(1));

        world().release();
        world().runFor(ofSeconds(5));

        assertThat(world().deadLetters()).hasSize(100);
        assertThat(status().state()).isEqualTo(RUNNING);
    }

    @Test
    void releaseAfterCountsTheTimeHeldWhileOthersFlowAndNeedsASuccessToRepeat() {
        failWhere(sent -> sent.id < 200 && sent.id % 2 == 0);
        traffic(10, 1_000_000);
        world().runFor(ofMinutes(59));
        int dead = world().deadLetters().size();

        world().runFor(ofHours(3));
        assertThat(world().deadLetters()).hasSize(dead + 10);

        sendOne(Kind.HEALTHY);
        world().runFor(ofMinutes(61));
        assertThat(world().deadLetters()).hasSize(dead + 20);
    }

    @ParameterizedTest
    @CsvSource({"0.01,10000", "0.1,10000", "0.01,1000000", "0.1,1000000"})
    void steadyPoisonIsDeadLetteredAsSoonAsItsRetriesAreOver(double share, int keys) {
        for (int second = 0; second < 120; second++) {
            for (int i = 0; i < 100; i++) {
                world().send(
                                "key" + world().random.nextInt(keys),
                                world().random.nextDouble() < share ? Kind.OPAQUE : Kind.HEALTHY);
            }
            world().runFor(ofSeconds(1));
            assertThat(world().inbox())
                    .filteredOn(sent -> sent.runs > 0)
                    .allMatch(sent -> world().inboxRowOf(sent).attempts().failures() <= 3
                            || world().clock.millis() - world().inboxRowOf(sent).dueAt() < 2_000);
        }
        world().settle(ofMinutes(2));

        assertThat(world().states).containsOnly(RUNNING);
        Promise.assertAllKept(world());
    }

    @ParameterizedTest
    @CsvSource({"1,false", "2,false", "1,true", "2,true"})
    void aNewRuleOrTurningTheGuardOffEndsAllThatWaitSoon(int oneIn, boolean turnsOff) {
        failWhere(sent -> sent.id % oneIn == 0, IllegalStateException::new);
        traffic(10, 1_000_000);
        world().runFor(ofMinutes(1));

        world().nodes.get(0).stop();
        setup.threshold = turnsOff ? 0 : 10;
        setup.rules = turnsOff
                ? rules -> {}
                : rules -> rules.on(IllegalStateException.class).deadLetter();
        world().start();
        world().runFor(ofSeconds(30));

        assertThat(world().deadLetters()).hasSize(200 / oneIn);
    }

    @ParameterizedTest
    @CsvSource({"12,0,false", "100,0,false", "100,0,true", "30,30,true"})
    void victimsOfAnOutageAreFoundAmongPoisonThatWaits(int poisonBefore, int poisonAfter, boolean resumes) {
        send(poisonBefore, Kind.OPAQUE);
        world().runFor(ofMinutes(2));
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        List<Sent> victims = send(5, Kind.HEALTHY);
        send(poisonAfter, Kind.OPAQUE);
        world().runFor(ofMinutes(5));

        world().outage = SimHandler.Outage.NONE;
        if (resumes) {
            world().resume();
        }
        world().runFor(ofSeconds(resumes ? 3 : 31));

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(victims);
    }

    @Test
    void aReplayRunsWhileTheLaneIsSuspended() {
        Sent dead = sendOne(Kind.NAMED);
        send(15, Kind.OPAQUE);
        world().runFor(ofMinutes(2));

        dead.mended = true;
        world().replay(dead);
        world().runFor(ofSeconds(2));

        assertThat(world().applied()).containsExactly(dead);
    }

    @Test
    void aReleaseFollowsARuleThatDiscardsAfterItsRetries() {
        setup.rules = rules -> rules.on(IllegalStateException.class)
                .scheduleRetry(ofSeconds(1))
                .discard();
        failWhere(sent -> sent.id % 2 == 0, IllegalStateException::new);
        traffic(10, 1_000_000);
        world().runFor(ofMinutes(1));
        assertThat(world().inbox()).hasSizeGreaterThan(50);

        world().release();
        world().runFor(ofSeconds(5));

        assertThat(world().count(LaneListener.Count.DISCARDED)).isEqualTo(100);
        assertThat(world().deadLetters()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 10, 25})
    void anOutageOfSlowFailuresIsReportedWithinAMinute(int secondsForACall) {
        setup.callMillis = secondsForACall * 1_000L;
        world().outage = SimHandler.Outage.REFUSED;
        send(200, Kind.HEALTHY);

        world().runFor(ofSeconds(50));
        assertThat(status().state()).isNotEqualTo(RUNNING);
        assertThat(status().reason()).contains("ConnectException");

        world().outage = SimHandler.Outage.NONE;
        world().runUntil(() -> !world().applied().isEmpty(), ofMinutes(1));
        assertThat(status().state()).isEqualTo(RUNNING);
    }

    @Test
    void aReleaseOfOneKeyFreesNoMoreThanTheThreshold() {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        traffic(5, 1);
        world().runFor(ofMinutes(10));
        int dead = world().deadLetters().size();

        world().release();
        world().runFor(ofSeconds(5));

        // Its held head comes on top.
        assertThat(world().deadLetters()).hasSizeBetween(dead + 10, dead + 11);
    }

    @ParameterizedTest
    @CsvSource({"5000,2", "20,1"})
    void noKeyIsGivenUpWhileAnotherIsUntriedOrMostHaveNothingBehindThem(int keys, int messagesOfEach) {
        world().outage = SimHandler.Outage.UNCLASSIFIED;
        send("key0", Kind.HEALTHY);
        IntStream.range(0, keys * messagesOfEach).forEach(i -> send("key" + i / messagesOfEach, Kind.HEALTHY));

        world().runFor(ofMinutes(3));

        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void aKeyIsNotGivenUpBeforeTheRetriesThatItsRuleAsksFor() {
        setup.rules = rules -> rules.on(IllegalStateException.class).scheduleRetry(ofMinutes(30));
        failWhere(sent -> sent.kind == Kind.OPAQUE, IllegalStateException::new);
        for (int i = 0; i < 30; i++) {
            send("key" + i, Kind.OPAQUE, Kind.HEALTHY);
            sendOne(Kind.HEALTHY);
        }

        world().runFor(ofMinutes(5));

        assertThat(status().state()).isEqualTo(SUSPENDED);
        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void theAllowanceThatOnePartitionSpentIsGoneForTheOthersAtOnce() {
        setup.partitions = 2;
        setup.retries = new RetryDefaults(0, RetryDefaults.STANDARD.backoff(), ofHours(1));
        world().runFor(ofSeconds(1));
        IntStream.range(0, 9).forEach(i -> send("key" + i + i, Kind.OPAQUE));
        world().runFor(ofSeconds(1));

        assertThat(world().guardStates())
                .hasSize(2)
                .allMatch(state -> state.allowance().balance() == -9_000);
    }

    @Test
    void probesAndResumeLeaveAloneTheWaitThatARuleAsksFor() {
        setup.rules = rules -> rules.on(IllegalStateException.class).scheduleRetry(ofMinutes(30));
        Sent refused = sendOne(Kind.HEALTHY);
        Sent patient = sendOne(Kind.HEALTHY);
        world().script = (batch, write) -> {
            throw batch.get(0).sent.equals(refused) ? new UnknownHostException() : new IllegalStateException();
        };
        world().runFor(ofSeconds(1));
        int runs = patient.runs;

        world().runFor(ofMinutes(5));
        world().resume();
        world().runFor(ofSeconds(5));

        assertThat(refused.runs).isGreaterThan(25);
        assertThat(patient.runs).isEqualTo(runs);
    }
}
