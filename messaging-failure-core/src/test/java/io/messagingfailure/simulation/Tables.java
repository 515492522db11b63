package io.messagingfailure.simulation;

import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.RowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the simulated database has committed, the handler's own writes included. */
public final class Tables {

    enum LetterState {
        DEAD,
        QUEUED,
        TAKEN
    }

    /** A dead letter. */
    public record Letter(long id, InboxRow row, LetterState state) {

        Letter in(LetterState newState) {
            return new Letter(id, row, newState);
        }

        boolean sharesFateWith(Letter other) {
            return row.id().partition().equals(other.row.id().partition()) && row.winnerSeq() == other.row.winnerSeq();
        }
    }

    final Map<Partition, Positions.Row> positions = new TreeMap<>();
    final Map<Partition, NavigableMap<Long, InboxRow>> inbox = new TreeMap<>();
    final NavigableMap<Long, Letter> letters = new TreeMap<>();
    final Map<Partition, Map<Long, FailedKey>> failedKeys = new TreeMap<>();
    final Set<MessageId> messageIds = new HashSet<>();

    /** What the handler wrote, in commit order. */
    final List<Sent> effects = new ArrayList<>();

    /** The messages that became dead letters on their own account, even if they were replayed since. */
    final Set<Sent> blamed = new LinkedHashSet<>();

    /** The dead letters that are in a replay that includes overtaken ones. */
    final Set<Long> includingOvertaken = new HashSet<>();

    /** The messages that took effect in such a replay. */
    final Set<Sent> forced = new HashSet<>();

    final Set<Integer> discardedByOperator = new HashSet<>();
    final NavigableMap<Long, ReplayRun> runs = new TreeMap<>();
    final Map<Long, Long> runOfLetter = new HashMap<>();
    final Set<Long> cancelled = new HashSet<>();
    final Map<Long, String> bypassed = new HashMap<>();
    long nextLetterId = 1;
    Control control = Control.INITIAL;

    NavigableMap<Long, InboxRow> inbox(Partition partition) {
        return inbox.computeIfAbsent(partition, p -> new TreeMap<>());
    }

    Map<Long, FailedKey> failedKeys(Partition partition) {
        return failedKeys.computeIfAbsent(partition, p -> new TreeMap<>());
    }

    Stream<InboxRow> inboxRows() {
        return inbox.values().stream().flatMap(rows -> rows.values().stream());
    }

    Tables copy() {
        Tables copy = new Tables();
        copy.positions.putAll(positions);
        inbox.forEach((partition, rows) -> copy.inbox(partition).putAll(rows));
        copy.letters.putAll(letters);
        copy.messageIds.addAll(messageIds);
        copy.effects.addAll(effects);
        copy.blamed.addAll(blamed);
        failedKeys.forEach((partition, rows) -> copy.failedKeys(partition).putAll(rows));
        copy.includingOvertaken.addAll(includingOvertaken);
        copy.forced.addAll(forced);
        copy.discardedByOperator.addAll(discardedByOperator);
        copy.runs.putAll(runs);
        copy.runOfLetter.putAll(runOfLetter);
        copy.cancelled.addAll(cancelled);
        copy.nextLetterId = nextLetterId;
        copy.control = control;
        return copy;
    }

    /** Queues overtaken ones too, as if they had been overtaken while they were queued. */
    void replay(Letter letter, boolean includeOvertaken) {
        newRun(0, true);
        groupOf(letter).forEach(member -> queue(member.id, includeOvertaken));
        revise();
    }

    /** It joins the latest run. A dead letter that is being replayed stays as it is. */
    void queue(long id, boolean includeOvertaken) {
        Letter letter = letters.get(id);
        if (letter.state == LetterState.DEAD) {
            letters.put(id, letter.in(LetterState.QUEUED));
            runOfLetter.put(id, (long) runs.size());
            if (includeOvertaken) {
                includingOvertaken.add(id);
            }
        }
    }

    void endReplay(long id) {
        letters.computeIfPresent(id, (key, letter) -> letter.in(LetterState.DEAD));
        includingOvertaken.remove(id);
    }

    long replayAll(int perSecond, boolean mayStop) {
        long run = newRun(perSecond, mayStop);
        List.copyOf(letters.keySet()).forEach(id -> queue(id, false));
        revise();
        return run;
    }

    private long newRun(int perSecond, boolean mayStop) {
        long id = runs.size() + 1L;
        runs.put(id, new ReplayRun(id, perSecond, 0, mayStop, false, 0, 0));
        return id;
    }

    ReplayRun run(long id) {
        return runs.getOrDefault(id, ReplayRun.unsteered(id));
    }

    ReplayRun runOf(long letter) {
        return run(runOfLetter.getOrDefault(letter, 0L));
    }

    Stream<Letter> letters(Partition partition, LetterState state) {
        return letters.values().stream()
                .filter(letter ->
                        letter.state == state && letter.row.id().partition().equals(partition));
    }

    void stop(long run) {
        runs.computeIfPresent(
                run,
                (id, was) -> new ReplayRun(
                        id, was.perSecond(), was.pacedUntil(), was.mayStop(), true, was.tried(), was.failed()));
        revise();
    }

    void cancel(long run) {
        cancelled.add(run);
        stop(run);
    }

    boolean dropQueued(Partition partition, long run) {
        List<Letter> queued = letters(partition, LetterState.QUEUED)
                .filter(letter -> runOf(letter.id).id() == run)
                .toList();
        queued.forEach(letter -> endReplay(letter.id));
        return !queued.isEmpty();
    }

    void discard(Letter letter) {
        for (Letter member : groupOf(letter)) {
            if (member.state != LetterState.TAKEN) {
                endReplay(member.id);
                letters.remove(member.id);
                inbox(member.row.id().partition()).remove(member.row.seq());
                discardedByOperator.add(Sent.idOf(member.row.envelope()));
            }
        }
        failedKeys(letter.row.id().partition()).values().removeIf(this::coversNothing);
        revise();
    }

    private boolean coversNothing(FailedKey key) {
        return Stream.concat(
                        letters.values().stream().map(Letter::row),
                        inbox(key.partition()).values().stream().filter(row -> row.state() == RowState.FAILED))
                .noneMatch(row -> row.id().partition().equals(key.partition())
                        && Objects.equals(row.entry().keyHash(), key.keyHash())
                        && row.winnerSeq() >= key.firstSeq()
                        && row.winnerSeq() <= key.lastSeq());
    }

    private List<Letter> groupOf(Letter letter) {
        return letters.values().stream().filter(letter::sharesFateWith).toList();
    }

    void revise() {
        control = new Control(
                control.paused(), control.resumes(), control.releases(), control.revision() + 1, control.requests());
    }
}
