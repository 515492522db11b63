package io.messagingfailure.simulation;

import io.messagingfailure.deadletter.Envelope;

/** A message that was produced, with all that the simulation knows of it. */
public final class Sent {

    public final int id;
    public final String key;
    public final Kind kind;
    public final Envelope envelope;
    public String messageId;
    public int decodings;
    public String coalesceKey;
    public String group;

    /** Whether its cause has been mended, so that it now behaves as healthy. */
    public boolean mended;

    /** How many calls it has been in. */
    public int runs;

    long firstRunAt = Long.MAX_VALUE;

    Sent(int id, String key, Kind kind, Envelope envelope) {
        this.id = id;
        this.key = key;
        this.kind = kind;
        this.envelope = envelope;
    }

    static int idOf(Envelope envelope) {
        return (int) envelope.timestamp();
    }

    Kind behaviour(long now) {
        return mended || (kind.passes() && now - firstRunAt > 3_000) ? Kind.HEALTHY : kind;
    }

    @Override
    public String toString() {
        return "#" + id + "(" + kind + " " + envelope + " key " + key + ")";
    }
}
