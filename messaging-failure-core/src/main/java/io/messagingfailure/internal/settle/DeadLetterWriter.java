package io.messagingfailure.internal.settle;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The one path into the dead letters: moves rows that have failed for good out of the inbox, and only then reports
 * them. What it holds in memory is a bounded copy; whatever does not fit is found again in the inbox.
 */
public final class DeadLetterWriter {

    /** A busy lane gathers rows for this long, so that several batches share a transaction. */
    private static final long LINGER_MILLIS = 200;

    /** After a move that failed, none is tried for this many times as long as it took, so that slow failures leave the lane free. */
    private static final int REST_FACTOR = 4;

    private static final int MAX_MOVES = 2_000;
    private static final int ORIGINS_IN_LOG = 5;

    /** Rows that move together: a winner, last, and those that it superseded. */
    private static final class Move {
        final List<InboxRow> rows;
        final RowId id;
        final long bytes;
        int failures;
        long dueAt;

        Move(List<InboxRow> rows) {
            this.rows = rows;
            this.id = rows.get(rows.size() - 1).id();
            this.bytes = rows.stream()
                    .mapToLong(row -> row.envelope().size()
                            + requireNonNull(row.failure()).stackTrace().length())
                    .sum();
        }
    }

    private final LaneContext context;
    private final LaneSettings settings;
    private final Watchdog watchdog;
    private final List<Move> untried = new ArrayList<>();
    private final Queue<Move> retrying = new PriorityQueue<>(
            Comparator.<Move>comparingLong(move -> move.dueAt).thenComparingLong(move -> move.id.seq()));
    private final Set<RowId> held = new HashSet<>();
    private final Map<Partition, Long> sweepsDue = new TreeMap<>();
    private final Map<Partition, Long> sweptUpTo = new TreeMap<>();
    private final Set<Partition> movedUnfenced = new HashSet<>();
    private long bytes;
    private long untriedDueAt;
    private long restUntil;

    public DeadLetterWriter(LaneContext context, Watchdog watchdog) {
        this.context = context;
        this.settings = context.settings();
        this.watchdog = watchdog;
    }

    void add(List<InboxRow> rows) {
        Move move = new Move(rows);
        if (held.size() >= MAX_MOVES + settings.batchSize() || bytes >= 2 * settings.batchBytes()) {
            sweep(move.id.partition(), context.now() + LINGER_MILLIS);
        } else if (held.add(move.id)) {
            if (untried.isEmpty()) {
                untriedDueAt = context.now() + LINGER_MILLIS;
            }
            untried.add(move);
            bytes += move.bytes;
        }
    }

    /** Looks through the partition's inbox rows at {@code time}, or earlier if that is arranged already. */
    public void sweep(Partition partition, long time) {
        sweepsDue.merge(partition, time, Math::min);
    }

    /** The lane has passed its fence. A move does not raise that, so a restored backup may have undone one unnoticed. */
    public void fenced(long now) {
        movedUnfenced.forEach(partition -> sweepsDue.putIfAbsent(partition, now));
        movedUnfenced.clear();
    }

    public void forget(Partition partition) {
        movedUnfenced.remove(partition);
        for (Collection<Move> moves : List.of(untried, retrying)) {
            moves.stream().filter(move -> move.id.partition().equals(partition)).forEach(this::drop);
            moves.removeIf(move -> move.id.partition().equals(partition));
        }
        sweepsDue.remove(partition);
        sweptUpTo.remove(partition);
    }

    public long nextAt() {
        if (context.now() < restUntil) {
            return restUntil;
        }
        Move retry = retrying.peek();
        long next = Math.min(
                retry == null ? Long.MAX_VALUE : retry.dueAt, untried.isEmpty() ? Long.MAX_VALUE : untriedDueAt);
        return isHalfFull()
                ? next
                : Math.min(next, sweepsDue.values().stream().min(Long::compare).orElse(Long.MAX_VALUE));
    }

    /**
     * Does at most one thing that is due, so that healthy traffic goes on in between, and returns whether it did.
     *
     * @param idle whether the lane has nothing else to do
     */
    public boolean step(long now, boolean idle) {
        if (now < restUntil) {
            return false;
        }
        if (!untried.isEmpty()
                && (idle || now >= untriedDueAt || untried.size() >= settings.batchSize() || isHalfFull())) {
            flush();
            return true;
        }
        Move retry = retrying.peek();
        if (retry != null && retry.dueAt <= now) {
            move(List.of(retrying.remove()));
            return true;
        }
        return !isHalfFull() && continueSweep(now);
    }

    public void flush() {
        if (!untried.isEmpty()) {
            List<Move> moves = List.copyOf(untried);
            untried.clear();
            move(moves);
        }
    }

    private boolean isHalfFull() {
        return held.size() >= MAX_MOVES / 2 || bytes >= settings.batchBytes();
    }

    private boolean continueSweep(long now) {
        if (sweptUpTo.isEmpty()) {
            Optional<Partition> due = sweepsDue.entrySet().stream()
                    .filter(sweep -> sweep.getValue() <= now)
                    .map(Map.Entry::getKey)
                    .findFirst();
            if (due.isEmpty()) {
                return false;
            }
            sweepsDue.remove(due.get());
            sweptUpTo.put(due.get(), -1L);
        }
        Partition partition = sweptUpTo.keySet().iterator().next();
        long afterSeq = requireNonNull(sweptUpTo.remove(partition));
        try {
            for (List<InboxRow> rows : InboxRow.byWinner(
                    context.store().failed(partition, afterSeq, settings.batchSize(), settings.batchBytes()))) {
                add(rows);
                sweptUpTo.put(partition, rows.get(0).winnerSeq());
            }
        } catch (StoreException e) {
            context.warn("cannot read the failed rows of " + partition + ". " + e.getMessage());
            sweep(partition, now + settings.redeliveryDelay().toMillis());
        }
        untriedDueAt = now;
        return true;
    }

    private void move(List<Move> moves) {
        List<InboxRow> rows = moves.stream().flatMap(move -> move.rows.stream()).toList();
        long start = context.now();
        Watchdog.Watch watch = watchdog.watch(
                context.store()::abortMove,
                timeout -> failed(
                        moves, start, "A DeadLetterInterceptor or the database ran past messaging.batch.timeout."));
        List<DeadLetter> stored;
        try {
            stored = context.store().moveToDeadLetters(rows, context.interceptor(), settings.holdKey());
        } catch (StoreException e) {
            watch.stop(null);
            failed(moves, start, String.valueOf(e.getMessage()));
            return;
        } catch (RuntimeException | Error e) {
            watch.stop(null);
            // The lane starts afresh, and finds the rows again.
            moves.forEach(this::drop);
            throw e;
        }
        watch.stop(null);
        moves.forEach(this::drop);
        moves.forEach(move -> movedUnfenced.add(move.id.partition()));
        report(stored);
    }

    private void failed(List<Move> moves, long start, String why) {
        restUntil = context.now() + REST_FACTOR * (context.now() - start);
        moves.forEach(move -> failed(move, why, moves.size() == 1));
    }

    /** Each retry is of one move, so that one that cannot succeed stops no other. */
    private void failed(Move move, String why, boolean alone) {
        List<Duration> delays = settings.writeRetryDelays();
        if (move.failures < delays.size() || !alone) {
            move.dueAt = context.now()
                    + (delays.isEmpty() ? 0 : delays.get(move.failures).toMillis());
            move.failures++;
            retrying.add(move);
            return;
        }
        drop(move);
        sweep(move.id.partition(), context.now() + settings.redeliveryDelay().toMillis());
        for (InboxRow row : move.rows) {
            Envelope origin = row.envelope();
            context.error("cannot store the dead letter of topic " + origin.topic() + ", partition "
                    + origin.partition() + ", offset " + origin.offset()
                    + ". It stays in the inbox and is tried again in "
                    + LaneContext.text(settings.redeliveryDelay()) + ". " + why);
        }
        context.listener().counted(LaneListener.Count.REQUEUED, move.rows.size());
    }

    private void drop(Move move) {
        held.remove(move.id);
        bytes -= move.bytes;
    }

    private void report(List<DeadLetter> stored) {
        if (stored.isEmpty()) {
            return;
        }
        context.warn("dead-lettered "
                + stored.stream()
                        .limit(ORIGINS_IN_LOG)
                        .map(letter -> letter.envelope() + " (id " + letter.id() + ", "
                                + letter.failure().exceptionType() + ")")
                        .collect(Collectors.joining(", "))
                + (stored.size() > ORIGINS_IN_LOG ? " and " + (stored.size() - ORIGINS_IN_LOG) + " more" : ""));
        stored.forEach(context.listener()::deadLettered);
    }
}
