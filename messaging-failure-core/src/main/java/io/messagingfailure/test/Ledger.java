package io.messagingfailure.test;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.FateListener;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Notes what one lane does with each message, as it passes the lane's calls on to the handler and the listener. */
final class Ledger implements Handler, FateListener {

    /** One message, as one handler has dealt with it. */
    static final class Entry {
        Fate fate = Fate.WAITING;
        int runs;

        @Nullable
        DeadLetter deadLetter;

        @Override
        public String toString() {
            return fate + " after " + runs + (runs == 1 ? " run" : " runs");
        }
    }

    private final Handler handler;
    private final LaneListener listener;
    private final Function<Envelope, Entry> entries;
    private final IdentityHashMap<Decoded.Item, Entry> items = new IdentityHashMap<>();
    private int requeued;

    Ledger(Handler handler, LaneListener listener, Function<Envelope, Entry> entries) {
        this.handler = handler;
        this.listener = listener;
        this.entries = entries;
    }

    /** How often a dead letter could not be written. */
    int requeued() {
        return requeued;
    }

    @Override
    public Decoded decode(Envelope record) {
        Entry entry = entries.apply(record);
        // A dead letter that is decoded again is being replayed.
        entry.fate = Fate.WAITING;
        Decoded decoded = handler.decode(record);
        if (decoded instanceof Decoded.Item item) {
            items.put(item, entry);
        }
        return decoded;
    }

    @Override
    public void delivering(Decoded.Item item, int attempt, long deadLetterId) {
        handler.delivering(item, attempt, deadLetterId);
    }

    @Override
    public boolean commitsItself() {
        return handler.commitsItself();
    }

    @Override
    public void around(List<Decoded.Item> called, Supplier<@Nullable Throwable> transaction) {
        handler.around(called, transaction);
    }

    @Override
    public void handle(List<Decoded.Item> called) throws Throwable {
        called.forEach(item -> requireNonNull(items.get(item)).runs++);
        handler.handle(called);
    }

    @Override
    public void close() {
        handler.close();
    }

    @Override
    public void counted(Count count, Envelope record) {
        entries.apply(record).fate = switch (count) {
            case HANDLED -> Fate.HANDLED;
            case DISCARDED -> Fate.DISCARDED;
            case DUPLICATE -> Fate.DUPLICATE;
            case SKIPPED -> Fate.SKIPPED;
            case OVERTAKEN -> Fate.DEAD_LETTERED;
            case RETRIED, BYPASSED, REQUEUED -> Fate.WAITING;
        };
    }

    @Override
    public void deadLettered(DeadLetter deadLetter) {
        Entry entry = entries.apply(deadLetter.envelope());
        entry.fate = Fate.DEAD_LETTERED;
        entry.deadLetter = deadLetter;
        listener.deadLettered(deadLetter);
    }

    @Override
    public void counted(Count count, int messages) {
        requeued += count == Count.REQUEUED ? 1 : 0;
        listener.counted(count, messages);
    }

    @Override
    public CallScope calling(int size, Origins origins) {
        return listener.calling(size, origins);
    }
}
