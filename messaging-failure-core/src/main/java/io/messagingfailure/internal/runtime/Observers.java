package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Tells every observer of one handler, and keeps their failures away from the lanes. */
public final class Observers implements LaneListener {

    private static final Log log = LogFactory.getLog(Observers.class);

    private final HandlerInfo handler;
    private final List<HandlerObserver> observers;
    private final List<LaneListener> listeners;

    public Observers(HandlerInfo handler, List<HandlerObserver> observers) {
        this.handler = handler;
        this.observers = observers;
        this.listeners = observers.stream()
                .map(observer -> observer.listenerFor(handler))
                .toList();
    }

    public void stateChanged(Status before, Status now) {
        tell(observers, observer -> observer.stateChanged(handler, before, now));
    }

    @Override
    public void counted(Count count, int messages) {
        tell(listeners, listener -> listener.counted(count, messages));
    }

    @Override
    public void deadLettered(DeadLetter deadLetter) {
        tell(listeners, listener -> listener.deadLettered(deadLetter));
    }

    @Override
    public CallScope calling(int size, Origins origins) {
        Deque<CallScope> scopes = new ArrayDeque<>();
        tell(listeners, listener -> scopes.push(listener.calling(size, origins)));
        return failure -> tell(scopes, scope -> scope.end(failure));
    }

    private <T> void tell(Collection<T> targets, Consumer<T> news) {
        for (T target : targets) {
            try {
                news.accept(target);
            } catch (RuntimeException | Error e) {
                log.error("A listener of handler '" + handler.name() + "' threw " + Failures.summaryWithFrames(e));
            }
        }
    }
}
