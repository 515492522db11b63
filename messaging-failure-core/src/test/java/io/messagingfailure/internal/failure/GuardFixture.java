package io.messagingfailure.internal.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.rules.Decision;
import io.messagingfailure.simulation.Setup;
import io.messagingfailure.simulation.SimClock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An outage guard with the default settings, and an inbox that is only as a test says. */
abstract class GuardFixture implements FailedRows {

    final SimClock clock = new SimClock();
    final OutageGuard guard = new OutageGuard(
            new LaneContext(new Setup().lane(), null, null, null, null, null, null, null, null, clock, null), this);
    final Map<Standing, Integer> waiting = new EnumMap<>(Standing.class);
    boolean followers;
    boolean untriedHeads;

    private long seq = 1_000;

    @Override
    public int count(Standing standing) {
        return waiting.getOrDefault(standing, 0);
    }

    @Override
    public boolean hasFollower(Message message) {
        return followers;
    }

    @Override
    public boolean hasUntriedHead(Long key) {
        return untriedHeads;
    }

    Message fresh() {
        return fresh("key" + seq);
    }

    Message fresh(String key) {
        return message(key, ++seq, Attempts.NONE, clock.millis(), null);
    }

    /** A message that has had all its retries, and its turn in the streak. */
    Message retried(Standing standing) {
        return retried("key" + seq, ++seq, standing);
    }

    Message retried(String key, long itsSeq, Standing standing) {
        return message(key, itsSeq, new Attempts(3, 3, 0, 0, 0, true, false, true, standing), clock.millis(), null);
    }

    Message message(String key, long itsSeq, Attempts attempts, long dueAt, Failure failure) {
        Envelope record = new Envelope("topic", 0, itsSeq, 0, false, key.getBytes(UTF_8), null, List.of());
        InboxRow row = new InboxRow(record, itsSeq, itsSeq, RowState.WAITING, 0, dueAt, attempts, failure, 0);
        return new Message(row, Partition.of(record), attempts.failed(), null);
    }

    Failure failure() {
        return new Failure(clock.instant(), "Type", null, "Root", "Shop.run", "");
    }

    Verdict.On fails(Message message, Verdict.Cause cause, Decision decision) {
        return new Verdict.On(message, new Verdict.Failed(failure(), this::failure, decision, cause, true, 1));
    }

    Verdict.On failsAgain(Message message) {
        return fails(message, Verdict.Cause.UNCLASSIFIED, new Decision.ScheduleRetry(ofSeconds(1)));
    }

    Verdict.On failsForGood(Message message) {
        return fails(message, Verdict.Cause.UNCLASSIFIED, Decision.DEAD_LETTER);
    }

    Verdict.On succeeds(Message message) {
        return new Verdict.On(message, Verdict.HANDLED);
    }

    List<Verdict> settle(Batch.Purpose purpose, List<Verdict.On> verdicts) {
        Review review = guard.review(verdicts, purpose);
        guard.committed(review);
        return review.verdicts().stream().map(Verdict.On::verdict).toList();
    }

    Verdict settle(Batch.Purpose purpose, Verdict.On verdict) {
        return settle(purpose, List.of(verdict)).get(0);
    }

    Verdict settle(Verdict.On verdict) {
        return settle(Batch.Purpose.WORK, verdict);
    }

    /** One settlement of new messages: an {@code F} fails and waits for its retry, and a dot succeeds. */
    void work(String pattern) {
        settle(
                Batch.Purpose.WORK,
                pattern.chars()
                        .mapToObj(each -> each == 'F' ? failsAgain(fresh()) : succeeds(fresh()))
                        .toList());
    }

    /** Has that many messages run out of retries in one settlement, and returns how many become dead letters. */
    long exhaust(int messages) {
        List<Verdict.On> verdicts = Stream.generate(() -> failsForGood(retried(Standing.DOUBTED)))
                .limit(messages)
                .toList();
        return settle(Batch.Purpose.WORK, verdicts).stream()
                .filter(Verdict.Condemned.class::isInstance)
                .count();
    }

    void passes(long millis) {
        guard.tick(clock.millis(), false, true);
        clock.advance(millis);
        guard.tick(clock.millis(), false, true);
    }
}
