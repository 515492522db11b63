package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;

/** A listener that also hears which messages were counted. Lanes gather that for no other kind of listener. */
public interface FateListener extends LaneListener {

    /** The record is among those of a count that a settlement has committed. */
    void counted(Count count, Envelope record);
}
