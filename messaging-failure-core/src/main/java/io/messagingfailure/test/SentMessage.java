package io.messagingfailure.test;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import java.util.Map;

/** A message that a test has sent. Each method tells how things stand now, so ask again after moving the clock. */
public final class SentMessage {

    private final Envelope record;
    private final Map<String, Ledger.Entry> byHandler;

    SentMessage(Envelope record, Map<String, Ledger.Entry> byHandler) {
        this.record = record;
        this.byHandler = byHandler;
    }

    /** What has become of it. */
    public Fate fate() {
        return entry().fate;
    }

    /** How many calls of the handler it was in, those that rolled back included. */
    public int runs() {
        return entry().runs;
    }

    /**
     * Its dead letter, as it was last stored.
     *
     * @throws AssertionError if its fate is not {@link Fate#DEAD_LETTERED}
     */
    public DeadLetter deadLetter() {
        DeadLetter letter = entry().deadLetter;
        if (letter == null || fate() != Fate.DEAD_LETTERED) {
            throw new AssertionError("The message is not a dead letter: " + this);
        }
        return letter;
    }

    /** The message as one handler sees it, which is needed where several read its topic. */
    public SentMessage forHandler(String name) {
        Ledger.Entry entry = byHandler.get(name);
        if (entry == null) {
            throw new IllegalArgumentException(
                    "The topic " + record.topic() + " is read by " + byHandler.keySet() + ", not by '" + name + "'");
        }
        return new SentMessage(record, Map.of(name, entry));
    }

    private Ledger.Entry entry() {
        if (byHandler.size() > 1) {
            throw new IllegalStateException("The topic " + record.topic() + " is read by " + byHandler.keySet()
                    + ". Choose one with forHandler(name)");
        }
        return byHandler.values().iterator().next();
    }

    @Override
    public String toString() {
        return record + " " + byHandler;
    }
}
