package io.messagingfailure.internal.port;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The {@link ReplayRun}s of a consumer group, as its lanes follow them. Every method may throw {@link StoreException}. */
public interface Replays {

    /** The runs that have dead letters queued in the partition, the oldest first. */
    List<Long> queuedRuns(Partition partition);

    ReplayRun read(long run);

    /** Does what {@link Store#queuedReplays} does, for these runs alone. */
    List<InboxRow> queued(Partition partition, Collection<Long> runs, int maxRows, long maxBytes);

    /** The run of each of these dead letters that is being replayed. */
    Map<Long, Long> runsOf(Collection<Long> deadLetterIds);

    /** Tells operators that a bypassed failure has put the run off, until its next {@link #count}. */
    void bypassed(long run, String summary);

    /** Adds to {@link ReplayRun#tried} and {@link ReplayRun#failed}. */
    void count(long run, int tried, int failed);

    /** Sets {@link ReplayRun#pacedUntil} unless that lies after {@code now}, and returns whether it did. */
    boolean pace(long run, long now, long until);

    /** Stops a run because most of it fails, and raises the group's {@link Control#revision}. */
    void stop(long run);

    /** Makes the last of a stopped run's queued dead letters plain ones again, and returns whether there were any. */
    boolean dropQueued(Partition partition, long run);

    /** The sequence numbers of the inbox rows of stopped runs, each with whether an operator has cancelled its run. */
    Map<Long, Boolean> withdrawn(Partition partition);
}
