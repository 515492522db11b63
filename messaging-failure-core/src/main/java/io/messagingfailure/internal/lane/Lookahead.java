package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the next batch on another thread while the handler runs: it decodes the records and looks up their ids. It
 * is only ever a head start. The lane never waits for it, takes only the records that decoded and the ids that are
 * new, and does the rest itself, under its watchdog and the rules. Another thread calls {@link #interruptIfDueBy}.
 */
final class Lookahead {

    private static final Log log = LogFactory.getLog(Lane.class);

    /** For how long an id counts as new after it was looked up, since another lane may handle it meanwhile. */
    private static final long FRESH_MILLIS = 100;

    private final class Job implements Runnable {
        final List<Envelope> records;
        final Decoded[] results;
        long freshUntil = context.now() + FRESH_MILLIS;

        /** Without a transaction, nothing would undo the writes of a copy that another lane has overtaken. */
        final boolean looksUpIds = callsAreQuick && context.settings().transactional();

        /** The ids of the lane's own calls since this began, which the store may not have had yet. */
        final Set<MessageId> called = new HashSet<>();

        volatile int done;
        volatile @Nullable Set<MessageId> seen;
        volatile boolean wanted = true;

        Job(List<Envelope> records) {
            this.records = records;
            this.results = new Decoded[records.size()];
        }

        /** Once it is false it stays so, even if the clock is set back. */
        boolean isFresh() {
            if (context.now() >= freshUntil) {
                freshUntil = Long.MIN_VALUE;
            }
            return freshUntil != Long.MIN_VALUE;
        }

        @Override
        public void run() {
            List<MessageId> ids = new ArrayList<>();
            beginDecoding(this);
            try {
                decode(ids);
            } finally {
                endDecoding();
            }
            if (wanted && looksUpIds && !ids.isEmpty()) {
                try {
                    seen = context.store().seen(ids);
                } catch (StoreException e) {
                    log.debug(context.subject() + " could not look up message ids ahead of their batch", e);
                }
            }
            context.source().refill();
        }

        /** What the user's code makes of an interrupt does not count. */
        private void decode(List<MessageId> ids) {
            for (int i = 0; i < results.length && wanted; i++) {
                results[i] = context.handler().decode(records.get(i));
                done = wanted ? i + 1 : i;
                if (results[i] instanceof Decoded.Item item && item.messageId() != null) {
                    ids.add(item.messageId());
                }
            }
        }
    }

    private record Timed(Job job, Thread thread, long deadline) {}

    private final LaneContext context;
    private final Quarantine quarantine;
    private @Nullable Job job;
    private boolean callsAreQuick = true;

    /** The job that is in the user's code, even if it has been handed over. */
    private @Nullable Timed decoding;

    Lookahead(LaneContext context, Quarantine quarantine) {
        this.context = context;
        this.quarantine = quarantine;
    }

    /** The handler is about to get these messages. */
    void calling(List<Message> messages) {
        if (job == null) {
            start();
        }
        Job current = job;
        if (current != null && current.looksUpIds && current.isFresh()) {
            messages.forEach(message -> Deduplication.addIds(message, current.called));
        }
    }

    /** After a crash nothing starts, since a record that kills the process as it is decoded must do so in its own turn. */
    private void start() {
        Executor executor = context.handler().decodingExecutor();
        if (executor == null || quarantine.remembersCrashes()) {
            return;
        }
        List<Envelope> next = context.source()
                .peek(context.settings().batchSize(), context.settings().batchBytes());
        if (!next.isEmpty()) {
            job = new Job(next);
            executor.execute(job);
        }
    }

    private synchronized void beginDecoding(Job begun) {
        decoding = new Timed(
                begun,
                Thread.currentThread(),
                context.now() + context.settings().timeout().toMillis());
    }

    /** An interrupt must not reach the look-up of ids, where it would close an H2 file for every other user too. */
    private synchronized void endDecoding() {
        decoding = null;
        Thread.interrupted();
    }

    /** Ends decoding whose deadline is not after {@code time}, since it may hold a lock that the lane needs. */
    synchronized void interruptIfDueBy(long time) {
        if (decoding != null && time >= decoding.deadline()) {
            log.warn(context.subject() + " interrupts the decoding of its next batch, which takes too long"
                    + Failures.lines(decoding.thread().getStackTrace()));
            decoding.job().wanted = false;
            decoding.thread().interrupt();
            decoding = null;
        }
    }

    void cancel() {
        handOver(List.of());
    }

    /** Ends the work, and gives what it has found to the messages of the same records. */
    @SuppressWarnings("ReferenceEquality")
    void handOver(List<Message> messages) {
        Job ended = job;
        job = null;
        if (ended == null) {
            return;
        }
        ended.wanted = false;
        callsAreQuick = ended.isFresh();
        Set<MessageId> seen = callsAreQuick ? ended.seen : null;
        int ready = Math.min(ended.done, messages.size());
        for (int i = 0; i < ready; i++) {
            Message message = messages.get(i);
            if (message.envelope == ended.records.get(i) && ended.results[i] instanceof Decoded.Item item) {
                message.decodedAhead = item;
                message.idIsNew =
                        seen != null && !seen.contains(item.messageId()) && !ended.called.contains(item.messageId());
            }
        }
    }
}
