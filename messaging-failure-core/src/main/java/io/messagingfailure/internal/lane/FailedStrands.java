package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.settle.Receipt;
import io.messagingfailure.internal.settle.Settler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Strands that have ended in failures that an outage might explain. Failures tend to be quicker than successes, so
 * they would seem to come in a row. They are therefore settled with the next success, or when none is in sight.
 */
final class FailedStrands {

    private static final long PATIENCE_MILLIS = 1_000;

    private final Settler settler;
    private final Strands strands;
    private final List<Strand> waiting = new ArrayList<>();
    private Plan.Streak streak;
    private boolean endsStreak;
    private long dueAt = Long.MAX_VALUE;

    FailedStrands(Settler settler, Strands strands) {
        this.settler = settler;
        this.strands = strands;
        this.streak = settler.guard().streak();
    }

    /** Takes a strand of which nothing more may run. It is settled at once if no success could matter to it. */
    void add(Strand strand, long now) {
        if (waiting.isEmpty()) {
            streak = settler.guard().streak();
            dueAt = now + PATIENCE_MILLIS;
        }
        waiting.add(strand);
        List<Verdict.On> verdicts = Cut.decided(strand.batch).settled();
        for (Verdict.On on : verdicts) {
            endsStreak |= streak.endsWith(on.message(), on.verdict());
        }
        if (strand.isProbe || verdicts.stream().noneMatch(on -> Verdict.isDoubtful(on.verdict()))) {
            settle(List.of(strand), strand.batch.purpose);
        }
    }

    /** Settles strands with nothing more tried, and all that wait here. */
    void giveBack(List<Strand> untried) {
        waiting.addAll(untried);
        dueAt = 0;
        settleAll();
    }

    /** Whether they would suspend the lane, so that no call should start before they are settled. */
    boolean lookLikeAnOutage() {
        return endsStreak;
    }

    long dueAt() {
        return dueAt;
    }

    void settleAll() {
        for (Batch.Purpose purpose :
                waiting.stream().map(strand -> strand.batch.purpose).distinct().toList()) {
            settle(of(purpose), purpose);
        }
    }

    private void settle(List<Strand> ended, Batch.Purpose purpose) {
        Batch all = merge(ended, purpose);
        settler.overtaking().lookUp(all.open());
        settler.settle(all, Cut.of(all, message -> true));
        close(ended);
    }

    /** Has the outage guard review them together with a call that has committed. */
    void settleWith(Batch batch, Receipt.Draft call) {
        List<Strand> ended = of(batch.purpose);
        settler.received(
                batch,
                call,
                ended.isEmpty()
                        ? List.of()
                        : Cut.of(merge(ended, batch.purpose), message -> true).settled());
        close(ended);
    }

    private List<Strand> of(Batch.Purpose purpose) {
        return waiting.isEmpty()
                ? List.of()
                : waiting.stream()
                        .filter(strand -> strand.batch.purpose == purpose)
                        .toList();
    }

    private Batch merge(List<Strand> ended, Batch.Purpose purpose) {
        List<Message> messages =
                ended.stream().flatMap(strand -> strand.batch.open().stream()).toList();
        return new Batch(messages, purpose, settler.context().settings().holdKey());
    }

    private void close(List<Strand> ended) {
        ended.forEach(strands::close);
        remove(ended::contains);
    }

    void forget(Partition partition) {
        remove(strand -> strand.partition.equals(partition));
    }

    private void remove(Predicate<Strand> condition) {
        waiting.removeIf(condition);
        if (waiting.isEmpty()) {
            endsStreak = false;
            dueAt = Long.MAX_VALUE;
        }
    }
}
