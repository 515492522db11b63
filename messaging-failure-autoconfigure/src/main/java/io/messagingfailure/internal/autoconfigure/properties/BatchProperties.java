package io.messagingfailure.internal.autoconfigure.properties;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** How messages are put into batches, and how the handler is called. */
public class BatchProperties {

    /** Most messages in a batch. Follows max.poll.records, which is 500 by default, unless set. */
    private @Nullable Integer size;

    /** Most bytes of keys, values and headers in a batch, and in the buffer behind it. Each header counts 96 bytes more, for its objects. A larger record makes a batch of its own. */
    private DataSize maxBytes = DataSize.ofMegabytes(8);

    /** How long to wait for a fuller batch. */
    private Duration maxWait = Duration.ofMillis(0);

    /** How long one call of the handler may take before it is interrupted and counts as failed. */
    private Duration timeout = Duration.ofMinutes(5);

    /** Whether the handler runs in the transaction that moves the position. If not, its writes are at least once. */
    private boolean transactional = true;

    /** What becomes of a record with no value, for a handler that takes plain values. */
    private Tombstones tombstones = Tombstones.DEAD_LETTER;

    public @Nullable Integer getSize() {
        return size;
    }

    public void setSize(@Nullable Integer size) {
        this.size = size;
    }

    public DataSize getMaxBytes() {
        return maxBytes;
    }

    public void setMaxBytes(DataSize maxBytes) {
        this.maxBytes = maxBytes;
    }

    public Duration getMaxWait() {
        return maxWait;
    }

    public void setMaxWait(Duration maxWait) {
        this.maxWait = maxWait;
    }

    public Duration getTimeout() {
        return timeout;
    }

    public void setTimeout(Duration timeout) {
        this.timeout = timeout;
    }

    public boolean isTransactional() {
        return transactional;
    }

    public void setTransactional(boolean transactional) {
        this.transactional = transactional;
    }

    public Tombstones getTombstones() {
        return tombstones;
    }

    public void setTombstones(Tombstones tombstones) {
        this.tombstones = tombstones;
    }

    /** What becomes of a tombstone. */
    public enum Tombstones {
        /** Keep it as a dead letter. */
        DEAD_LETTER,
        /** Drop it. */
        SKIP
    }
}
