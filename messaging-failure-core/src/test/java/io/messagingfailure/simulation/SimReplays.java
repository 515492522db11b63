package io.messagingfailure.simulation;

import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.Replays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The runs of replays in the simulated database. */
record SimReplays(Supplier<Tables> tables, SimStore store) implements Replays {

    @Override
    public List<Long> queuedRuns(Partition partition) {
        Tables all = tables.get();
        return all.letters(partition, Tables.LetterState.QUEUED)
                .map(letter -> all.runOf(letter.id()).id())
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public ReplayRun read(long run) {
        return tables.get().run(run);
    }

    @Override
    public List<InboxRow> queued(Partition partition, Collection<Long> runs, int maxRows, long maxBytes) {
        return store.queued(partition, run -> runs.contains(run.id()), maxRows, maxBytes);
    }

    @Override
    public Map<Long, Long> runsOf(Collection<Long> deadLetterIds) {
        Tables all = tables.get();
        return deadLetterIds.stream()
                .collect(Collectors.toMap(id -> id, id -> all.runOf(id).id()));
    }

    @Override
    public void bypassed(long run, String summary) {
        tables.get().bypassed.put(run, summary);
    }

    @Override
    public void count(long run, int tried, int failed) {
        tables.get()
                .runs
                .computeIfPresent(
                        run,
                        (id, was) -> new ReplayRun(
                                id,
                                was.perSecond(),
                                was.pacedUntil(),
                                was.mayStop(),
                                was.stopped(),
                                was.tried() + tried,
                                was.failed() + failed));
    }

    @Override
    public boolean pace(long run, long now, long until) {
        Tables all = tables.get();
        ReplayRun was = all.run(run);
        if (was.pacedUntil() <= now) {
            all.runs.put(
                    run,
                    new ReplayRun(
                            run, was.perSecond(), until, was.mayStop(), was.stopped(), was.tried(), was.failed()));
        }
        return was.pacedUntil() <= now;
    }

    @Override
    public void stop(long run) {
        tables.get().stop(run);
    }

    @Override
    public boolean dropQueued(Partition partition, long run) {
        return tables.get().dropQueued(partition, run);
    }

    @Override
    public Map<Long, Boolean> withdrawn(Partition partition) {
        Tables all = tables.get();
        return all.letters(partition, Tables.LetterState.TAKEN)
                .filter(letter -> all.runOf(letter.id()).stopped())
                .collect(Collectors.toMap(
                        letter -> letter.row().seq(),
                        letter -> all.cancelled.contains(all.runOf(letter.id()).id()),
                        (a, b) -> a,
                        TreeMap::new));
    }
}
