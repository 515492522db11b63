package io.messagingfailure.internal.failure;

import static io.messagingfailure.internal.batch.Batch.Purpose.KEY_TRIAL;
import static io.messagingfailure.internal.batch.Batch.Purpose.WORK;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.GuardState.Allowance;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each number by which the guard earns and spends dead letters. */
class AllowanceTest extends GuardFixture {

    @BeforeEach
    void manyWait() {
        waiting.put(Standing.DOUBTED, 1_000);
    }

    private Allowance stored() {
        return guard.state().allowance();
    }

    /** A message of the key becomes a dead letter, and the next one fails or succeeds. */
    private void follow(String key, boolean fails) {
        assertThat(settle(failsForGood(retried(key, 1, Standing.DOUBTED)))).isInstanceOf(Verdict.Condemned.class);
        settle(WORK, List.of(fails ? failsAgain(fresh(key)) : succeeds(fresh(key)), succeeds(fresh())));
    }

    @Test
    void nineAreFreeAndEveryFourSuccessesEarnOne() {
        assertThat(exhaust(20)).isEqualTo(9);
        work("...");
        assertThat(exhaust(20)).isZero();
        work(".".repeat(9));
        assertThat(exhaust(20)).isEqualTo(3);
    }

    @Test
    void whatIsEarnedLastsOnlyWhileFailedMessagesWaitForIt() {
        waiting.put(Standing.DOUBTED, 3);
        waiting.put(Standing.HELD, 2);
        work("FF" + ".".repeat(100));
        assertThat(guard.allowance()).isEqualTo(9 + 3 + 2 + 2);

        settle(succeeds(retried(Standing.HELD)));
        assertThat(guard.allowance()).isEqualTo(9 + 3 + 1);
    }

    @ParameterizedTest
    @CsvSource({"19,0,false", "20,0,true", "20,78,true", "20,79,false"})
    void moreThanTwentyFailuresOfTheLastHundredHold(int failures, int successesBetween, boolean holds) {
        work("F".repeat(failures) + "." + ".".repeat(successesBetween) + "F.");

        assertThat(stored().debt()).isEqualTo(holds ? 19 : 0);
    }

    @Test
    void aHoldEarnsNothingAndSpendsNineAtMostUntilItIsOverAndNothingIsHeld() {
        work(".".repeat(400));
        work("F".repeat(21) + ".".repeat(79));
        assertThat(stored().balance()).isEqualTo(100_000);
        assertThat(exhaust(20)).isEqualTo(9);
        assertThat(exhaust(20)).isZero();

        waiting.put(Standing.HELD, 1);
        work(".");
        assertThat(guard.allowance()).isEqualTo(100);
        assertThat(stored().spent()).isEqualTo(9);
        settle(succeeds(retried(Standing.HELD)));
        assertThat(stored().spent()).isZero();
    }

    @Test
    void failuresJustAboveTheRatioEarnNothingInTheirDips() {
        work("F".repeat(21) + ".");
        for (int i = 0; i < 20; i++) {
            work("F".repeat(30) + ".".repeat(90));
        }

        assertThat(stored().balance()).isZero();
        assertThat(stored().debt()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"79,50", "80,9"})
    void aHoldSurvivesAChangeOfOwner(int debt, int allowance) {
        guard.adopt(new GuardState(0, 0, 0, false, new Allowance(41_000, debt, 0, false)), true, true, false);

        assertThat(guard.allowance()).isEqualTo(allowance);
    }

    @ParameterizedTest
    @CsvSource({"0,4,false", "0,5,true", "5,5,false", "5,6,true", "20,10,false", "20,11,true"})
    void overHalfOfTheLastTwentyFollowersHoldIfTheyAreFive(int healthy, int failing, boolean holds) {
        work(".".repeat(400));
        IntStream.range(0, healthy + failing).forEach(i -> follow("followed" + i, i >= healthy));

        assertThat(stored().keysFail()).isEqualTo(holds);
        assertThat(guard.isEngaged()).isEqualTo(holds);
    }

    @Test
    void keysThatFailCostNineAndHoldUntilAHeldMessageSucceeds() {
        work(".".repeat(400));
        IntStream.range(0, 5).forEach(i -> follow("one", true));
        long balance = stored().balance();
        work(".".repeat(400));
        settle(succeeds(retried(Standing.DOUBTED)));
        assertThat(stored().balance()).isEqualTo(balance);
        assertThat(guard.allowance()).isEqualTo(4);

        clock.advance(10_000);
        assertThat(guard.allowance()).isEqualTo(4);
        clock.advance(1);
        assertThat(guard.allowance()).as("what is left is kept for a trial").isZero();

        settle(succeeds(retried(Standing.HELD)));
        assertThat(guard.allowance()).isGreaterThan(90);
    }

    @Test
    void aKeyThatFailsIsNotForgottenBetweenItsDeadLetterAndItsNextMessage() {
        IntStream.range(0, 5).forEach(i -> follow("one", true));
        settle(failsForGood(retried("one", 1, Standing.DOUBTED)));
        waiting.clear();

        untriedHeads = true;
        work(".");
        assertThat(stored().keysFail()).isTrue();
        assertThat(guard.isEngaged()).isTrue();

        settle(succeeds(fresh("one")));
        assertThat(stored().keysFail()).isFalse();
    }

    @Test
    void fiveDeadLettersAtOnceMayHaveAFollowerAndFiveMoreForEachFollowerThatWasHealthy() {
        work(".".repeat(400));
        followers = true;
        assertThat(exhaust(50)).isEqualTo(5);

        follow("one", false);
        assertThat(exhaust(50)).isEqualTo(10);
    }

    @Test
    void aFollowerInTheSameSettlementCountsToo() {
        List<Verdict.On> verdicts = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            verdicts.add(failsForGood(fresh("k" + i)));
            verdicts.add(new Verdict.On(fresh("k" + i), Verdict.WAIT));
        }

        assertThat(settle(WORK, verdicts))
                .filteredOn(Verdict.Condemned.class::isInstance)
                .hasSize(5);
    }

    @ParameterizedTest
    @CsvSource({"FF...,7,false", "FF....,9,true", "FF.F,7,false", "FFE,9,true", "FFFFFFFFFF,0,false"})
    void aTrialIsRefundedByFourSuccessesOrOneThatEmptiesTheKey(String fates, int allowance, boolean nextKeyFollows) {
        waiting.clear();
        for (int fate : fates.chars().toArray()) {
            followers = fate != 'E';
            settle(KEY_TRIAL, fate == 'F' ? failsAgain(fresh("one")) : succeeds(fresh("one")));
        }

        assertThat(guard.allowance()).isEqualTo(allowance);
        assertThat(guard.mayBeginTrial(clock.millis())).isEqualTo(nextKeyFollows);
    }

    @Test
    void aTrialWaitsForAMinuteWithNoSuccess() {
        waiting.put(Standing.HELD, 1);
        passes(59_000);
        work(".");
        passes(59_999);
        assertThat(guard.mayBeginTrial(clock.millis())).isFalse();
        passes(1);
        assertThat(guard.mayBeginTrial(clock.millis())).isTrue();
    }

    @Test
    void partitionsThatAreJoinedErrTowardsAnOutage() {
        guard.adopt(new GuardState(50, 3, 7, false, new Allowance(5_000, 1, 4, true)), true, true, false);
        guard.adopt(new GuardState(40, 2, 8, true, new Allowance(6_000, 2, 3, false)), false, true, true);
        assertThat(guard.state()).isEqualTo(new GuardState(40, 3, 8, true, new Allowance(6_000, 2, 4, true)));

        guard.adopt(new GuardState(30, 0, 0, false, new Allowance(-1, 0, 0, false)), false, false, true);
        assertThat(guard.state()).isEqualTo(new GuardState(40, 3, 8, true, new Allowance(-1, 2, 4, true)));
    }

    @ParameterizedTest
    @CsvSource({
        "5,1,50,false,3000,10,1,false,false",
        "6,1,50,false,0,10,1,false,true",
        "5,2,50,false,0,10,1,false,true",
        "5,1,49,false,0,10,1,false,true",
        "5,1,51,false,0,79,1,false,false",
        "5,1,50,true,0,10,1,false,true",
        "5,1,50,false,-1,10,1,false,true",
        "5,1,50,false,0,0,1,false,true",
        "5,1,50,false,0,80,1,false,true",
        "5,1,50,false,0,10,2,false,true",
        "5,1,50,false,0,10,1,true,true"
    })
    void whateverWouldLetTheNextOwnerSpendMoreIsStoredAtOnce(
            long mark,
            int streak,
            long held,
            boolean released,
            long balance,
            int debt,
            int spent,
            boolean keysFail,
            boolean stores) {
        GuardState before = new GuardState(5, 1, 50, false, new Allowance(0, 10, 1, false));
        GuardState now = new GuardState(mark, streak, held, released, new Allowance(balance, debt, spent, keysFail));

        assertThat(OutageGuard.mustStore(now, before, true)).isEqualTo(stores);
    }
}
