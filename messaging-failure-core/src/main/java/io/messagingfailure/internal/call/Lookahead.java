package io.messagingfailure.internal.call;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the next batch on another thread while the handler runs: it decodes the records and looks up their ids. It
 * is only ever a head start. The lane never waits for it, takes only the records that decoded and the ids that are new,
 * and does the rest itself.
 */
public final class Lookahead {

    /** For how long an id counts as new after it was looked up, since another lane may handle it meanwhile. */
    private static final long FRESH_MILLIS = 100;

    /** The work on one batch. */
    public final class Job {

        private final List<Envelope> records;
        private final Decoded[] results;
        private final long startedAt = context.now();

        /** Without a transaction, nothing would undo the writes of a copy that another lane has overtaken. */
        private final boolean looksUpIds = callsAreQuick && context.settings().transactional();

        /** The ids of the lane's own calls since this began, which the store may not have had yet. */
        private final Set<MessageId> called = new HashSet<>();

        private volatile int done;
        private volatile @Nullable Set<MessageId> seen;
        private volatile boolean wanted = true;
        private boolean fresh = true;

        private Job(List<Envelope> records) {
            this.records = records;
            this.results = new Decoded[records.size()];
        }

        /** The item at {@code index}, if it is ready and is that of {@code record}. */
        @SuppressWarnings("ReferenceEquality")
        public Decoded.@Nullable Item item(int index, Envelope record) {
            return index < done && records.get(index) == record && results[index] instanceof Decoded.Item item
                    ? item
                    : null;
        }

        /** Whether no message with the id of one of its items has been handled. */
        public boolean isNew(Decoded.Item item) {
            Set<MessageId> known = fresh ? seen : null;
            return known != null && !known.contains(item.messageId()) && !called.contains(item.messageId());
        }

        /** Once it is false it stays so, even if the clock is set back. */
        private boolean isFresh() {
            fresh &= context.now() < startedAt + FRESH_MILLIS;
            return fresh;
        }

        private void run() {
            List<MessageId> ids = new ArrayList<>();
            Watchdog.Watch watch = watchdog.watch(null, timeout -> {});
            for (int i = 0; i < results.length && wanted && !watch.hasExpired(); i++) {
                results[i] = context.handler().decode(records.get(i));
                // What the user's code makes of an interrupt does not count.
                done = watch.hasExpired() ? i : i + 1;
                if (results[i] instanceof Decoded.Item item && item.messageId() != null) {
                    ids.add(item.messageId());
                }
            }
            // An interrupt must not reach the look-up, where it would close an H2 file for every other user too.
            if (watch.stop(null) == null && wanted && looksUpIds && !ids.isEmpty()) {
                try {
                    seen = context.store().seen(ids);
                } catch (StoreException e) {
                    context.debug("could not look up message ids ahead of their batch", e);
                }
            }
            context.source().refill();
        }
    }

    private final LaneContext context;
    private final Watchdog watchdog;
    private @Nullable Job job;
    private boolean callsAreQuick = true;

    public Lookahead(LaneContext context) {
        this.context = context;
        this.watchdog = new Watchdog(context, "the decoding of its next batch");
    }

    /** Starts on the records that come next, unless it has. */
    public void start() {
        Executor executor = context.handler().decodingExecutor();
        if (executor != null && job == null) {
            List<Envelope> next = context.source()
                    .peek(context.settings().batchSize(), context.settings().batchBytes());
            if (!next.isEmpty()) {
                job = new Job(next);
                executor.execute(job::run);
            }
        }
    }

    /** A call begins, and {@code addIds} adds the ids of its messages to a set. */
    public void calling(Consumer<Set<MessageId>> addIds) {
        if (job != null && job.looksUpIds && job.isFresh()) {
            addIds.accept(job.called);
        }
    }

    /** Ends the work, and returns what there is of it. */
    public @Nullable Job end() {
        Job ended = job;
        job = null;
        if (ended != null) {
            ended.wanted = false;
            callsAreQuick = ended.isFresh();
        }
        return ended;
    }

    /** Interrupts decoding whose deadline is not after {@code time}, since it may hold a lock that the lane needs. */
    public void check(long time) {
        watchdog.check(time);
    }
}
