package io.messagingfailure.faults;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Follows which keys are in running calls. Two calls may share a key only if one's instance was being evicted. */
final class KeyOverlap {

    private static final class Call {

        final Set<Integer> keys = new HashSet<>();
        boolean evicted;
    }

    private final Map<String, Map<Long, Call>> running = new HashMap<>();
    private int mostAtOnce;

    /** Adds a key to a call, and returns whether another call has it with no excuse. */
    boolean collides(String instance, boolean evicted, long number, int key) {
        Map<Long, Call> own = callsOf(instance);
        Call call = own.computeIfAbsent(number, first -> new Call());
        call.evicted |= evicted;
        mostAtOnce = Math.max(mostAtOnce, own.size());
        return call.keys.add(key)
                && !call.evicted
                && running.values().stream()
                        .flatMap(calls -> calls.values().stream())
                        .anyMatch(other -> !other.equals(call) && !other.evicted && other.keys.contains(key));
    }

    void ended(String instance, long number) {
        callsOf(instance).remove(number);
    }

    void evicted(String instance) {
        callsOf(instance).values().forEach(call -> call.evicted = true);
    }

    void died(String instance) {
        running.remove(instance);
    }

    /** In one instance. */
    int mostAtOnce() {
        return mostAtOnce;
    }

    private Map<Long, Call> callsOf(String instance) {
        return running.computeIfAbsent(instance, first -> new HashMap<>());
    }
}
