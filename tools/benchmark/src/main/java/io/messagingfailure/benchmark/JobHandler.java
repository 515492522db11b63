package io.messagingfailure.benchmark;

import io.messagingfailure.BatchHandler;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;

/** Does a {@link Job}, for the starter and for its peers alike, and keeps count of the calls. */
final class JobHandler {

    private final Job job;
    private final Sink sink;
    private final Progress progress = new Progress();
    private final AtomicIntegerArray calls;
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger mostRunning = new AtomicInteger();
    private final AtomicInteger firstAttemptsEnded = new AtomicInteger();

    /** The healthy messages that follow no failing one of their key, so no retry's delay holds them back. */
    private final BitSet unhindered = new BitSet();

    private final AtomicInteger unhinderedLeft;

    JobHandler(Job job, Sink sink) {
        this.job = job;
        this.sink = sink;
        this.calls = new AtomicIntegerArray(job.topic().records());
        BitSet failedKeys = new BitSet();
        for (int id = 0; id < job.topic().records(); id++) {
            int key = job.topic().keys()[id];
            failedKeys.set(key, failedKeys.get(key) || !job.isHealthy(id));
            unhindered.set(id, !failedKeys.get(key));
        }
        this.unhinderedLeft = new AtomicInteger(unhindered.cardinality());
    }

    @BatchHandler(name = "orders", topics = "${topics}")
    void handle(Order order) {
        progress.calling();
        int id = order.id();
        boolean first = calls.incrementAndGet(id) == 1;
        mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
        try {
            Progress.sleep(job.waits());
            if (job.isPoison(id) || (first && !job.isHealthy(id))) {
                firstAttemptsEnded.addAndGet(first ? 1 : 0);
                throw new IllegalStateException("The service refuses");
            }
            sink.insert(order);
        } finally {
            running.decrementAndGet();
        }
        Sink.afterCommit(() -> {
            firstAttemptsEnded.addAndGet(first ? 1 : 0);
            unhinderedLeft.addAndGet(unhindered.get(id) ? -1 : 0);
            progress.committed(List.of(order));
        });
    }

    /**
     * Waits for the end of the job, and gives the first attempts a second until the last unhindered one has committed.
     * With no failures, that is all messages until the last commit.
     */
    Progress.Result await(BooleanSupplier poisonIsStored) {
        int most = job.topic().records() / 5 * 4;
        Progress.await(() -> firstAttemptsEnded.get() >= most || unhinderedLeft.get() <= 0);
        if (Profile.enabled) {
            // Near the end, few keys have messages left, and fewer calls can run at once.
            System.out.println("The first four fifths: " + Report.number(progress.perSecond(firstAttemptsEnded.get()))
                    + " records/s");
        }
        Progress.await(() -> unhinderedLeft.get() <= 0);
        Progress.Result result = progress.rateOf(firstAttemptsEnded.get());
        long good = job.topic().records() - Progress.picked(job.topic(), job.failOneIn());
        Progress.await(() -> progress.committed() >= good && poisonIsStored.getAsBoolean());
        return result;
    }

    /** Adds to {@link Sink#audit} that no healthy message was called twice, and that the limit of calls held. */
    void audit(List<Integer> deadLetters) {
        sink.audit(job.topic(), job.failOneIn(), deadLetters);
        for (int id = 0; id < calls.length(); id++) {
            Sink.check(!job.isHealthy(id) || calls.get(id) == 1, "is healthy, and was called twice", id);
        }
        if (mostRunning.get() > job.atOnce()) {
            throw new IllegalStateException("The audit failed: " + mostRunning + " calls ran at once");
        }
    }
}
