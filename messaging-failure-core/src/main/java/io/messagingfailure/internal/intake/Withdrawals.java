package io.messagingfailure.internal.intake;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes back the replays that a stopped run has in the inbox or in a batch. */
public final class Withdrawals {

    private final Intake intake;

    /** Each has whether its retries are to end too, which they do if an operator has cancelled. */
    private final Map<RowId, Boolean> withdrawn = new LinkedHashMap<>();

    private boolean known;

    Withdrawals(Intake intake) {
        this.intake = intake;
    }

    /** A run may have been stopped. */
    void expire() {
        known = false;
    }

    void find(ReplayRuns runs) {
        if (known) {
            return;
        }
        withdrawn.clear();
        runs.stoppedInHand().forEach(id -> withdrawn.put(id, false));
        for (Partition partition : intake.inbox().replays() == 0
                ? List.<Partition>of()
                : intake.claims().partitions()) {
            intake.context()
                    .store()
                    .replays()
                    .withdrawn(partition)
                    .forEach((seq, cancelled) -> withdrawn.put(new RowId(partition, seq), cancelled));
        }
        known = true;
    }

    /** A call that was in progress at the stop may have left a row. */
    void settled(Verdict.On on) {
        known &= on.verdict() instanceof Verdict.Untried
                || !withdrawn.containsKey(on.message().row.id());
    }

    void forget(Partition partition) {
        withdrawn.keySet().removeIf(id -> id.partition().equals(partition));
    }

    /**
     * The verdicts on the replays of stopped runs. One that has had no attempt stays the dead letter that it was. One that
     * has failed keeps its retries, unless an operator has cancelled.
     */
    public Judgement.Decided verdicts(List<Message> batch) {
        Map<Message, Verdict> verdicts = new HashMap<>();
        for (Message message : withdrawn.isEmpty() ? List.<Message>of() : batch) {
            boolean open = message.isReplay() && message.isUndecided();
            Boolean cancelled = open ? withdrawn.get(message.row.id()) : null;
            Failure failure = message.row.failure();
            if (cancelled != null && (failure == null || cancelled)) {
                verdicts.put(
                        message,
                        failure == null ? Verdict.WITHDRAWN : Verdict.givenUp(message.row.attempts(), failure));
            }
        }
        return new Judgement.Decided(verdicts);
    }

    /** A batch of rows that have such verdicts. They need not wait for their time or their keys. */
    @Nullable
    Batch next() {
        LaneSettings settings = intake.context().settings();
        List<Entry> chosen = new ArrayList<>();
        long bytes = 0;
        for (var each = withdrawn.entrySet().iterator();
                each.hasNext() && chosen.size() < settings.batchSize() && bytes < settings.batchBytes(); ) {
            Map.Entry<RowId, Boolean> row = each.next();
            Entry entry =
                    intake.inbox().of(row.getKey().partition()).get(row.getKey().seq());
            if (entry == null || entry.holds || !entry.replay || (entry.attempts.failed() && !row.getValue())) {
                each.remove();
            } else if (!entry.taken) {
                chosen.add(entry);
                bytes += entry.bytes;
            }
        }
        if (chosen.isEmpty()) {
            return null;
        }
        Batch batch = intake.load(chosen, Batch.Purpose.GIVING_UP);
        batch.apply(verdicts(batch.open()));
        return batch;
    }
}
