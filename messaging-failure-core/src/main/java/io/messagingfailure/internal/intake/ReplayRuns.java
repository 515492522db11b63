package io.messagingfailure.internal.intake;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.Replays;
import io.messagingfailure.internal.port.RowId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What a lane knows of the runs that it replays. It reports how their first attempts end, and stops one that fails. */
final class ReplayRuns {

    /** Outcomes are reported once there are so many, or the first is so old. */
    private static final int REPORT_SIZE = ReplayRun.TRIAL / 2;

    private static final long REPORT_MILLIS = 250;

    private static final class Tally {
        int tried;
        int failed;
    }

    private final LaneContext context;
    private final Map<Long, ReplayRun> known = new HashMap<>();

    /** The run of each replay that has had no attempt yet. */
    private final Map<RowId, Long> untried = new HashMap<>();

    /** Those of them that are in a batch. The others wait for their keys, which may take any time. */
    private final Set<RowId> inHand = new HashSet<>();

    private final NavigableMap<Long, Tally> unreported = new TreeMap<>();
    private int outcomes;
    private long reportAt;

    ReplayRuns(LaneContext context) {
        this.context = context;
    }

    ReplayRun get(long id) {
        return known.computeIfAbsent(id, store()::read);
    }

    /** Has every run read again when it is next needed. */
    void expire() {
        known.clear();
    }

    /** How many more of these runs may begin now. */
    int room(List<Long> ids) {
        long window = ids.stream().mapToLong(id -> get(id).window()).min().orElse(0);
        return (int) Math.min(context.settings().batchSize(), window - inHand.size());
    }

    /** Takes the time of so many dead letters from a run's rate, unless another lane was first. */
    boolean pace(ReplayRun run, int count, long now) {
        known.remove(run.id());
        return store().pace(run.id(), now, now - Math.floorDiv(-1_000L * count, run.perSecond()));
    }

    void begun(List<InboxRow> rows, List<Long> ids) {
        Map<Long, Long> runs = ids.size() == 1
                ? Map.of()
                : store().runsOf(rows.stream().map(InboxRow::deadLetterId).toList());
        for (InboxRow row : rows) {
            if (row.seq() == row.winnerSeq()) {
                untried.put(row.id(), runs.getOrDefault(row.deadLetterId(), ids.get(0)));
                inHand.add(row.id());
            }
        }
    }

    void settled(Message message, Verdict verdict) {
        RowId id = message.row.id();
        inHand.remove(id);
        boolean excusedUntried = verdict instanceof Verdict.Excused excused
                && !excused.attempts().failed();
        Long run = verdict instanceof Verdict.Wait || excusedUntried ? null : untried.remove(id);
        if (run != null && !(verdict instanceof Verdict.Untried)) {
            reportAt = outcomes++ == 0 ? context.now() + REPORT_MILLIS : reportAt;
            Tally tally = unreported.computeIfAbsent(run, absent -> new Tally());
            tally.tried++;
            tally.failed += verdict instanceof Verdict.Done ? 0 : 1;
        }
    }

    /** The replays in a batch leave it untried, and their runs say why. */
    void bypassed(List<Message> batch, String summary) {
        inHand.clear();
        List<Long> ids = batch.stream()
                .filter(Message::isReplay)
                .map(replay -> replay.row.deadLetterId())
                .toList();
        new TreeSet<>(store().runsOf(ids).values()).forEach(run -> store().bypassed(run, summary));
    }

    /** The replays in a batch whose runs have been stopped. */
    List<RowId> stoppedInHand() {
        return inHand.stream()
                .filter(id -> get(requireNonNull(untried.get(id))).stopped())
                .toList();
    }

    void forget(Partition partition) {
        untried.keySet().removeIf(id -> id.partition().equals(partition));
        inHand.removeIf(id -> id.partition().equals(partition));
    }

    /** Reports what is due, and returns whether any of those runs has stopped. */
    boolean report(long now) {
        boolean stopped = false;
        while (!unreported.isEmpty() && (outcomes >= REPORT_SIZE || now >= reportAt)) {
            Map.Entry<Long, Tally> entry = requireNonNull(unreported.pollFirstEntry());
            long id = entry.getKey();
            known.remove(id);
            store().count(id, entry.getValue().tried, entry.getValue().failed);
            ReplayRun run = get(id);
            if (run.shouldStop()) {
                known.remove(id);
                store().stop(id);
                context.warn("stops replay " + id + ", because " + run.failed() + " of the " + run.tried()
                        + " dead letters that it has tried failed again");
            }
            stopped |= run.stopped() || run.shouldStop();
        }
        outcomes = unreported.isEmpty() ? 0 : outcomes;
        return stopped;
    }

    private Replays store() {
        return context.store().replays();
    }
}
