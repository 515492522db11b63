package io.messagingfailure.internal.autoconfigure.properties;

/** The table of messages that cannot finish now. */
public class InboxProperties {

    /** Which records are written to the inbox. */
    private Mode mode = Mode.ON_FAILURE;

    /** Rows at which an instance stops taking records from Kafka. The handler's lanes each get an equal share. */
    private int maxPending = 100000;

    public Mode getMode() {
        return mode;
    }

    public void setMode(Mode mode) {
        this.mode = mode;
    }

    public int getMaxPending() {
        return maxPending;
    }

    public void setMaxPending(int maxPending) {
        this.maxPending = maxPending;
    }

    /** Which records are written to the inbox. */
    public enum Mode {
        /** Only those that must wait. */
        ON_FAILURE,
        /** Every record, on receipt. */
        ALWAYS
    }
}
