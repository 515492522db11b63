package io.messagingfailure.internal.intake;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.WaitingRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the failed rows that an operator has asked to try now, or has given up on. */
final class AskedRows {

    /** A row that is in a call, or behind another of its key, is looked at again after this long. */
    private static final long LOOK_MILLIS = 250;

    /** One request, with the rows that had failed when the lane heard of it. Only loading a row shows its cause. */
    private static final class Job {
        final WaitingRequest request;
        final Deque<Entry> next;
        final List<Entry> later = new ArrayList<>();
        long lookAt;

        Job(WaitingRequest request, List<Entry> entries) {
            this.request = request;
            this.next = new ArrayDeque<>(entries);
        }
    }

    private final Intake intake;
    private final InboxIndex inbox;
    private final List<Job> jobs = new ArrayList<>();

    AskedRows(Intake intake) {
        this.intake = intake;
        this.inbox = intake.inbox();
    }

    void add(WaitingRequest request) {
        jobs.add(new Job(request, inbox.failedRows().sorted(RunnableRows.BY_SEQ).toList()));
    }

    /** The next rows of the requests that give up, or of the others. */
    @Nullable
    Batch next(long now, boolean givesUp) {
        for (Iterator<Job> each = jobs.iterator(); each.hasNext(); ) {
            Job job = each.next();
            Batch batch = job.request.givesUp() == givesUp ? next(job, now) : null;
            if (batch != null) {
                return batch;
            } else if (job.next.isEmpty() && job.later.isEmpty()) {
                each.remove();
            }
        }
        return null;
    }

    private @Nullable Batch next(Job job, long now) {
        if (job.next.isEmpty() && now >= job.lookAt) {
            job.next.addAll(job.later);
            job.later.clear();
            job.lookAt = now + LOOK_MILLIS;
        }
        while (!job.next.isEmpty()) {
            List<Entry> heads = takeHeads(job);
            Batch batch = heads.isEmpty() ? null : load(job, heads);
            if (batch != null && !batch.open().isEmpty()) {
                job.lookAt = now;
                return batch;
            }
        }
        return null;
    }

    /** A row that is to be tried needs no second look: it is being tried, or cannot be. */
    private List<Entry> takeHeads(Job job) {
        LaneSettings settings = intake.context().settings();
        List<Entry> heads = new ArrayList<>();
        for (long bytes = 0;
                !job.next.isEmpty() && heads.size() < settings.batchSize() && bytes < settings.batchBytes(); ) {
            Entry entry = job.next.remove();
            if (inbox.isHead(entry)) {
                heads.add(entry);
                bytes += entry.bytes;
                if (entry.attempts.strikes() > 0) {
                    // Suspects of a crash must not gather in one call again.
                    break;
                }
            } else if (job.request.givesUp() && inbox.waits(entry)) {
                job.later.add(entry);
            }
        }
        return heads;
    }

    private Batch load(Job job, List<Entry> heads) {
        boolean givesUp = job.request.givesUp();
        Batch batch = intake.load(heads, givesUp ? Batch.Purpose.GIVING_UP : Batch.Purpose.OPERATOR_RETRY);
        Map<Message, Verdict> verdicts = new HashMap<>();
        for (Message message : batch.open()) {
            Failure failure = message.row.failure();
            if (failure != null
                    && job.request.covers(
                            WaitingRequest.Cause.of(failure),
                            message.row.receivedAt(),
                            failure.at().toEpochMilli())) {
                verdicts.put(message, Verdict.givenUp(message.row.attempts(), failure));
            } else {
                inbox.setTaken(message, false);
            }
        }
        batch.drop(message -> !verdicts.containsKey(message));
        if (givesUp) {
            batch.apply(new Judgement.Decided(verdicts));
        }
        return batch;
    }
}
