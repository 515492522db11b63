package io.messagingfailure.faults;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the events that the handler sent through the outbox. An event names its record and the call that sent it, and so
 * does the row that the call wrote.
 */
final class EventAudit {

    /** How long before the replica was cut off a call may have begun whose commit was lost. */
    private static final long LONGEST_CALL_MILLIS = 15_000;

    private record Event(int id, long call) {}

    private record Loss(long from, long until) {}

    private final Workload workload;
    private final Set<Event> committed = new HashSet<>();
    private final List<Loss> losses = new ArrayList<>();
    private final Map<Event, String> messageIds = new HashMap<>();
    private final Map<Integer, Integer> newestOfKey = new HashMap<>();
    private final BitSet seen = new BitSet();
    private int repeats;

    EventAudit(Workload workload) {
        this.workload = workload;
    }

    /** Commits of this time were lost with the primary. Their events may be out, and their records were applied again. */
    void lostCommits(long fromMillis, long untilMillis) {
        losses.add(new Loss(fromMillis - LONGEST_CALL_MILLIS, untilMillis));
    }

    /** @param call when the call began, in microseconds */
    void committed(int id, long call) {
        committed.add(new Event(id, call));
    }

    /** Takes the events after all rows, and those of a key in the order of their partition. */
    void published(int id, long call, String messageId, Audit audit) {
        Event event = new Event(id, call);
        String first = messageIds.putIfAbsent(event, messageId);
        if (first != null) {
            repeats++;
            if (!first.equals(messageId)) {
                audit.add(Audit.Violation.EVENT_ID_CHANGED, "record " + id);
            }
            return;
        }
        boolean lost = !workload.kinds()[id].isPoison()
                && losses.stream().anyMatch(loss -> call / 1_000 >= loss.from() && call / 1_000 <= loss.until());
        if (!committed.contains(event) && !lost) {
            audit.add(Audit.Violation.EVENT_OF_ROLLED_BACK_WORK, "record " + id);
        }
        if (newestOfKey.merge(workload.keys()[id], id, Math::max) != id && !seen.get(id)) {
            audit.add(Audit.Violation.EVENT_OUT_OF_KEY_ORDER, "record " + id);
        }
        seen.set(id);
    }

    /** Ends the audit, and says what it has seen. */
    String finish(Audit audit) {
        committed.stream()
                .filter(event -> !messageIds.containsKey(event))
                .forEach(event -> audit.add(Audit.Violation.EVENT_MISSING, "record " + event.id()));
        return "%,d events, %,d of them for lost commits, and %,d repeats"
                .formatted(
                        messageIds.size(),
                        messageIds.keySet().stream()
                                .filter(event -> !committed.contains(event))
                                .count(),
                        repeats);
    }
}
