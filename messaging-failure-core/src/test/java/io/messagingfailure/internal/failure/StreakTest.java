package io.messagingfailure.internal.failure;

import static io.messagingfailure.internal.batch.Batch.Purpose.FRESH_PROBE;
import static io.messagingfailure.internal.batch.Batch.Purpose.PROBE;
import static io.messagingfailure.internal.batch.Batch.Purpose.TIMED_RELEASE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.rules.Decision;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Suspension, the mark, and the guard's clocks. */
class StreakTest extends GuardFixture {

    private void suspend() {
        work("F".repeat(10));
        assertThat(guard.isSuspended()).isTrue();
    }

    @Test
    void tenInARowSuspendAndSpendNoRetry() {
        work("F".repeat(9));
        settle(failsAgain(retried(Standing.DOUBTED)));
        assertThat(guard.isSuspended()).isFalse();

        Verdict.Excused tenth = (Verdict.Excused) settle(failsAgain(fresh()));
        Verdict.Excused probe = (Verdict.Excused) settle(PROBE, failsAgain(fresh()));

        assertThat(tenth.attempts()).isEqualTo(new Attempts(0, 0, 0, 0, 0, true, true, false, Standing.DOUBTED));
        assertThat(probe.attempts().alone()).isFalse();
        assertThat(guard.reason()).endsWith(": Type, caused by Root in Shop.run");
        guard.tick(clock.millis(), false, false);
        assertThat(guard.isSuspended()).as("with nothing left to probe with").isFalse();
    }

    @Test
    void aHeldMessageJoinsTheStreakOnce() {
        exhaust(9);

        Verdict.Excused held = (Verdict.Excused) settle(failsForGood(fresh()));
        settle(failsForGood(message("key", 2_000, held.attempts(), 0, null)));

        assertThat(held.attempts().standing()).isEqualTo(Standing.HELD);
        assertThat(guard.state().streak()).isOne();
    }

    @Test
    void theMarkRisesToTheProbeThatEndsASuspensionAndFallsToAnOlderRowThatRecovers() {
        work("..");
        assertThat(guard.state().mark()).isZero();
        suspend();
        Message newest = fresh();

        settle(PROBE, succeeds(newest));
        settle(succeeds(message("older", 500, Attempts.NONE, 0, null)));
        settle(failsAgain(message("older", newest.row.seq(), Attempts.NONE, 0, null)));
        assertThat(guard.state().mark()).isEqualTo(newest.row.seq());
        assertThat(guard.state().streak()).isZero();
        assertThat(guard.recoveries()).isZero();

        settle(
                Batch.Purpose.WORK,
                List.of(succeeds(retried("a", 400, Standing.DOUBTED)), succeeds(retried("b", 300, Standing.DOUBTED))));
        assertThat(guard.state().mark()).isEqualTo(400);
    }

    @Test
    void onlyTheThirdFreshProbeWithNoRecoveryBetweenRaisesTheMark() {
        for (int i = 1; i <= 5; i++) {
            assertThat(guard.state().mark()).isZero();
            suspend();
            settle(FRESH_PROBE, succeeds(fresh()));
            if (i == 2) {
                settle(succeeds(retried(Standing.DOUBTED)));
            }
        }

        assertThat(guard.state().mark()).isPositive();
    }

    @Test
    void whileMostFailWhatOneSuccessPutBelowTheMarkIsSpared() {
        work("F".repeat(30));
        Message newest = fresh();
        settle(PROBE, succeeds(newest));

        assertThat(guard.sparedUpTo()).isEqualTo(newest.row.seq());
        assertThat(settle(failsForGood(retried("old", newest.row.seq(), Standing.DOUBTED))))
                .isInstanceOf(Verdict.Excused.class);
        assertThat(exhaust(1)).isOne();

        work(".".repeat(100));
        assertThat(guard.sparedUpTo()).isZero();
        assertThat(settle(failsForGood(retried("old", 1, Standing.HELD)))).isInstanceOf(Verdict.Condemned.class);
    }

    @Test
    void aHoldIsReportedAfterThirtySecondsAndReleasedAfterAnHourThatNoPauseOrRecoveryCountsFor() {
        waiting.put(Standing.HELD, 1);
        passes(29_999);
        assertThat(guard.reason()).isNull();
        passes(1);
        assertThat(guard.reason()).contains("failure-ratio is 0.2");

        suspend();
        settle(PROBE, succeeds(retried(Standing.DOUBTED)));
        clock.advance(3_600_000);
        guard.tick(clock.millis(), true, true);
        passes(3_599_999);
        assertThat(guard.dueRelease()).isNull();
        passes(1);
        assertThat(guard.dueRelease()).isEqualTo(TIMED_RELEASE);

        settle(TIMED_RELEASE, failsAgain(fresh()));
        settle(failsAgain(fresh()));
        assertThat(guard.dueRelease()).isNull();
        waiting.clear();
        passes(1);
        assertThat(guard.state().heldMillis()).isZero();
    }

    @Test
    void aReleaseThatWasAskedOfAnEarlierOwnerIsAnOperators() {
        guard.adopt(GuardState.INITIAL.withHeldMillis(GuardState.RELEASE_ASKED), true, true, false);

        assertThat(guard.dueRelease()).isEqualTo(Batch.Purpose.OPERATOR_RELEASE);
    }

    @ParameterizedTest
    @CsvSource({"TRANSIENT,20000,false,TRANSIENT", "TRANSIENT,20001,true,PROBED", "THROTTLED,20001,true,TRANSIENT"})
    void aTransientDelayCountsIfAnotherMessageSucceededInIt(
            Verdict.Cause cause, long nextDelay, boolean success, Standing standing) {
        work(".");
        clock.advance(1);
        Message message = message(
                "key",
                1,
                new Attempts(1, 0, 1, 500, 0, true, false, true, Standing.TRANSIENT),
                clock.millis() + 4_000,
                failure());
        work(success ? "." : "");
        Decision retry = new Decision.ScheduleRetry(ofMillis(nextDelay));
        clock.advance(3_999);
        assertThat(settle(PROBE, fails(message, cause, retry))).isEqualTo(Verdict.WAIT);
        clock.advance(1);

        Verdict.Retry next = (Verdict.Retry) settle(fails(message, cause, retry));

        assertThat(next.attempts())
                .isEqualTo(new Attempts(2, 0, 2, success ? 4_500 : 500, 0, true, true, true, standing));
        assertThat(next.dueAt()).isEqualTo(clock.millis() + nextDelay);
    }
}
