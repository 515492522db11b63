package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import io.messagingfailure.simulation.SimHandler.Work;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What scheduled retries ask of the database and of the handler. */
class RetryCostTest extends EngineTest {

    /** Each throttled message is named, with a cause, the first {@code times} that it is tried. */
    private void throttle(int times) {
        Map<Sent, Integer> tries = new HashMap<>();
        world().script = (batch, write) -> {
            List<ItemFailure> failures = new ArrayList<>();
            for (Work work : batch) {
                if (work.sent.kind == Kind.THROTTLED && tries.merge(work.sent, 1, Integer::sum) <= times) {
                    Exception cause = new IllegalStateException();
                    cause.setStackTrace(
                            new StackTraceElement[] {new StackTraceElement("shop.Search", "bulk", null, 1)});
                    failures.add(new ItemFailure(work, cause));
                } else if (work.sent.kind == Kind.REJECTED) {
                    failures.add(new ItemFailure(work, new SimHandler.Invalid()));
                } else {
                    write.accept(work);
                }
            }
            if (!failures.isEmpty()) {
                throw ApplyItemException.failAndAckOthers(failures);
            }
        };
    }

    private void sendThrottled(int count, int healthyAfterEach) {
        for (int i = 0; i < count; i++) {
            sendOne(Kind.THROTTLED);
            send(healthyAfterEach, Kind.HEALTHY);
        }
    }

    @Test
    void onlyAQuickFirstRetryGoesWithoutItsStackTrace() {
        Sent sent = sendOne(Kind.THROTTLED);
        throttle(Integer.MAX_VALUE);

        world().runFor(ofMillis(900));
        Failure first = world().inboxRowOf(sent).failure();
        world().runFor(ofSeconds(2));
        Failure second = world().inboxRowOf(sent).failure();
        world().runFor(ofMinutes(1));

        assertThat(first.exceptionType()).isEqualTo("java.lang.IllegalStateException");
        assertThat(first.frame()).isEqualTo("shop.Search.bulk");
        assertThat(second.frame()).isEqualTo("shop.Search.bulk");
        assertThat(first.stackTrace()).isEmpty();
        assertThat(second.stackTrace()).contains("at shop.Search.bulk");
        assertThat(deadLetterOf(sent).failure().stackTrace()).contains("at shop.Search.bulk");
    }

    @Test
    void aSuspensionNamesTheFrameOfItemsThatWereToRetryQuickly() {
        send(20, Kind.THROTTLED);
        throttle(Integer.MAX_VALUE);

        world().runFor(ofMillis(900));

        assertThat(status().reason()).endsWith(" in shop.Search.bulk");
    }

    @Test
    void noExceptionIsHeldIntoTheNextCall() {
        send(3, Kind.THROTTLED);
        List<WeakReference<Exception>> thrown = new ArrayList<>();
        List<Boolean> released = new ArrayList<>();
        world().script = (batch, write) -> {
            System.gc();
            thrown.forEach(earlier -> released.add(earlier.refersTo(null)));
            Exception cause = new IllegalStateException();
            thrown.add(new WeakReference<>(cause));
            throw ApplyItemException.failAndReplayOthers(List.of(new ItemFailure(batch.get(0), cause)));
        };

        world().runFor(ofMillis(900));

        assertThat(released).containsExactly(true, true, true);
    }

    @Test
    void underABacklogRetriesThatFallDueOneByOneShareCalls() {
        setup.batchSize = 50;
        sendThrottled(100, 49);
        send(20_000, Kind.HEALTHY);
        throttle(1);

        settle();

        assertThat(world().calls)
                .filteredOn(call -> call.stream().allMatch(sent -> sent.kind == Kind.THROTTLED))
                .hasSizeBetween(2, 5);
    }

    @Test
    void retriesThatFillABatchByTheirBytesWaitForNoOthers() {
        setup.batchBytes = 40;
        sendThrottled(100, 1);
        List<Sent> backlog = send(2_000, Kind.HEALTHY);
        throttle(1);

        settle();

        assertThat(world().applied()).last().isEqualTo(backlog.get(1_999));
    }
}
