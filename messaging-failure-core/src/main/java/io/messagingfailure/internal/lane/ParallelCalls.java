package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Split;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Flights;
import io.messagingfailure.internal.call.Workers;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.settle.Settler;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Takes prepared batches on from the {@link Pipeline}, as strands whose calls run side by side. Their messages are in
 * the inbox by then, and each call deletes its own rows. All of this runs on the lane's thread.
 */
final class ParallelCalls {

    private final LaneContext context;
    private final Settler settler;
    private final OutageGuard guard;
    private final Workers.Account workers;
    private final Flights flights;
    private final Strands strands;
    private final FailedStrands failed;
    private final StrandCalls calls;
    private boolean waitsForWorker;

    ParallelCalls(
            Planning planning,
            Calling calling,
            Bypasses bypasses,
            QuarantineGate gate,
            Workers.Account workers,
            Flights flights) {
        this.context = planning.context();
        this.settler = planning.settler();
        this.guard = settler.guard();
        this.workers = workers;
        this.flights = flights;
        this.strands = new Strands(context.settings());
        this.failed = new FailedStrands(settler, strands);
        this.calls = new StrandCalls(planning, calling, bypasses, gate, flights, strands, failed);
    }

    /** Stores the batch, which moves the position, and leaves it empty. */
    void takeOver(Batch batch) {
        LaneSettings settings = context.settings();
        batch.apply(Split.limit(batch, settings.keyBytes()));
        // A call in flight may be changing what the store knows of its keys, so their verdicts wait for it.
        settler.settleAndKeepRest(
                batch,
                Cut.where(
                        batch,
                        (message, verdict) -> verdict instanceof Verdict.Wait
                                || (Verdict.isCertain(verdict) && !strands.isLocked(Strand.keyLock(message)))));
        boolean isProbe = batch.purpose != Batch.Purpose.WORK
                || (guard.isSuspended() && batch.open().stream().allMatch(Message::isReplay));
        int share = Math.floorDiv(batch.open().size() - 1, Math.max(1, workers.available())) + 1;
        int size = guard.isSuspended() ? Integer.MAX_VALUE : Math.min(settings.callSize(), share);
        Split.of(batch, size).forEach(part -> strands.add(new Strand(part, isProbe)));
        batch.drop(message -> true);
    }

    /** Acts on the calls that have ended. */
    void collect() {
        waitsForWorker = false;
        flights.land();
    }

    /**
     * Settles what has waited long enough.
     *
     * @param mayCall whether the lane may start calls
     */
    void settleDue(long now, boolean mayCall) {
        if (!mayCall || guard.isSuspended()) {
            strands.callOff(strand -> !mayCall || !strand.isProbe);
        }
        boolean noSuccessInSight =
                flights.isEmpty() && (!mayCall || failed.lookLikeAnOutage() || strands.next(now) == null);
        if (now >= failed.dueAt() || noSuccessInSight) {
            failed.settleAll();
        }
        while (guard.isSuspended() && strands.hasWaiting(strand -> !strand.isProbe)) {
            failed.giveBack(strands.takeWaiting(strand -> !strand.isProbe));
        }
        if (now >= settler.unsealed().dueAt()) {
            settler.storePositions();
        }
    }

    /** Takes one strand a step further, and returns whether there was one. */
    boolean advance(long now) {
        Strand strand = strands.isEmpty() || !mayStart() ? null : strands.next(now);
        if (strand != null) {
            calls.advance(strand);
        }
        return strand != null;
    }

    /** Whether a worker is free, and has nothing to do. */
    boolean needsBatch() {
        return strands.haveRoom() && mayStart();
    }

    private boolean mayStart() {
        if (failed.lookLikeAnOutage()) {
            return false;
        }
        waitsForWorker = !workers.reserve();
        return !waitsForWorker;
    }

    /** The outage guard chooses nothing more until its last choice has had its calls. */
    boolean hasProbe() {
        return strands.hasProbe();
    }

    boolean isIdle() {
        return strands.isEmpty();
    }

    /**
     * The lane is about to wait. Returns until when it may, unless a call ends or a worker becomes free.
     *
     * @param stepBegan what was due by then, and is not done, waits for one of those
     */
    long rest(long stepBegan) {
        if (!waitsForWorker) {
            workers.pass();
        }
        return LongStream.of(failed.dueAt(), settler.unsealed().dueAt(), strands.nextAt())
                .filter(time -> time > stepBegan)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Starts no more calls for these partitions, and returns those that have none in flight. */
    List<Partition> windDown(List<Partition> revoked) {
        if (revoked.isEmpty() || strands.isEmpty()) {
            return revoked;
        }
        failed.settleAll();
        return revoked.stream()
                .filter(partition -> strands.closeIdle(partition).isEmpty())
                .toList();
    }

    /** A call in flight keeps its locks until it ends. */
    void forget(Partition partition) {
        failed.forget(partition);
        strands.closeIdle(partition).forEach(strand -> strand.isLost = true);
    }
}
