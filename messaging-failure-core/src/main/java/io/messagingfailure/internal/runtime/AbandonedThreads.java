package io.messagingfailure.internal.runtime;

import io.messagingfailure.internal.port.Failures;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The threads that a handler has given up because they ignore their interrupt, and that have not ended. */
final class AbandonedThreads {

    private static final Log log = LogFactory.getLog(HandlerRunner.class);

    /** All calls in flight may hang at once, so this comes on top of the parallelism. */
    private static final int SPARE = 49;

    private final List<Thread> threads = new ArrayList<>();
    private final String subject;
    private final int most;

    AbandonedThreads(String subject, int parallelism) {
        this.subject = subject;
        this.most = SPARE + parallelism;
    }

    /** Abandons the lane's threads that are stuck, as far as there is room, and returns whether there were any. */
    boolean takeFrom(LaneThread lane) {
        boolean workers = takeWorkersFrom(lane);
        Thread left = threads.size() < most ? lane.replaceThread() : null;
        if (left != null) {
            add(left);
        }
        return workers || left != null;
    }

    /** The same for its workers alone. */
    boolean takeWorkersFrom(LaneThread lane) {
        forgetEnded();
        List<Thread> workers = lane.lane().vigil().abandonWorkers(most - threads.size());
        workers.forEach(this::add);
        return !workers.isEmpty();
    }

    private void add(Thread thread) {
        threads.add(thread);
        log.error(subject + " abandons a thread that ignores its interrupt, which is " + threads.size()
                + " of at most " + most + ". Nothing that it writes in its transaction can commit"
                + Failures.lines(thread.getStackTrace()));
    }

    /** Returns whether any has ended since the last look. */
    boolean forgetEnded() {
        return threads.removeIf(thread -> !thread.isAlive());
    }

    boolean areTooMany() {
        return threads.size() >= most;
    }

    String describe() {
        return most + " calls ran past messaging.batch.timeout, ignore the interrupt and have not returned";
    }
}
