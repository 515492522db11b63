package io.messagingfailure.e2e;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.runtime.HandlerObserver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the application has reported to its observers. */
final class Reports implements HandlerObserver, LaneListener {

    final List<DeadLetter> deadLetters = new CopyOnWriteArrayList<>();
    private final Map<Count, Integer> counts = new ConcurrentHashMap<>();

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        return this;
    }

    @Override
    public void counted(Count count, int messages) {
        counts.merge(count, messages, Integer::sum);
    }

    @Override
    public void deadLettered(DeadLetter deadLetter) {
        deadLetters.add(deadLetter);
    }

    int of(Count count) {
        return counts.getOrDefault(count, 0);
    }
}
