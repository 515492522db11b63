package io.messagingfailure.autoconfigure.properties;

import java.time.Duration;

/** For handlers that set deduplicateBy. */
public class DeduplicationProperties {

    /** How long the id of a handled message is remembered. */
    private Duration retention = Duration.ofDays(7);

    public Duration getRetention() {
        return retention;
    }

    public void setRetention(Duration retention) {
        this.retention = retention;
    }
}
