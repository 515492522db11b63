package io.messagingfailure.internal.autoconfigure.properties;

import org.jspecify.annotations.Nullable;

/** The table of records that have yet to reach Kafka. */
public class OutboxProperties {

    /** Keeps the records of applications that share the tables apart. The default is spring.application.name, or else spring.kafka.consumer.group-id. */
    private @Nullable String name;

    /** Records that may wait for one topic. At this many, handlers that send to it pause, and other sends to it fail. */
    private int maxPending = 100000;

    public @Nullable String getName() {
        return name;
    }

    public void setName(@Nullable String name) {
        this.name = name;
    }

    public int getMaxPending() {
        return maxPending;
    }

    public void setMaxPending(int maxPending) {
        this.maxPending = maxPending;
    }
}
