package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Runs the relay and the survey, each on a thread of its own. It never interrupts them, which would close an H2 file. */
public final class RelayThreads {

    /** How long a shutdown goes on publishing what has committed. */
    private static final Duration DRAIN = Duration.ofSeconds(3);

    private final RelayContext context;
    private final Semaphore relayNews = new Semaphore(0);
    private final Semaphore surveyNews = new Semaphore(0);
    private final Relay relay;
    private final Survey survey;
    private final List<Thread> threads;
    private volatile boolean stopping;

    public RelayThreads(RelayContext context) {
        this.context = context;
        this.relay = new Relay(context, relayNews::release);
        this.survey = new Survey(context, relay);
        this.threads = List.of(
                Threads.detached("messaging-outbox-relay", this::relay),
                Threads.detached("messaging-outbox-survey", this::survey));
    }

    public void start() {
        threads.forEach(Thread::start);
    }

    /** Says that this instance has committed records. Any thread may call it. */
    public void committed(String topic, long records) {
        relay.committed(topic, records);
        if (context.backlog().needsCount(topic)) {
            surveyNews.release();
        }
    }

    private void relay() {
        while (!stopping) {
            long wait = relay.step();
            await(relayNews, wait);
        }
        long end = System.nanoTime() + DRAIN.toNanos();
        relay.step();
        while (relay.isBusy() && System.nanoTime() - end < 0) {
            await(relayNews, DRAIN.toMillis() / 100);
            relay.step();
        }
        relay.release();
    }

    private void survey() {
        while (!stopping) {
            await(surveyNews, survey.step());
        }
    }

    private void await(Semaphore news, long millis) {
        try {
            if (news.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
                news.drainPermits();
            }
        } catch (InterruptedException e) {
            // Only stop() ends the threads.
        }
    }

    public void stop() {
        stopping = true;
        relayNews.release();
        surveyNews.release();
        long end = System.nanoTime() + DRAIN.plusSeconds(1).toNanos();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
