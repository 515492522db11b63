package io.messagingfailure.internal.autoconfigure.properties;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.convert.DurationUnit;

/** For handlers that set deduplicateBy. */
public class DeduplicationProperties {

    /** How long the id of a handled message is remembered, in days unless a unit is given. */
    @DurationUnit(ChronoUnit.DAYS)
    private Duration retention = Duration.ofDays(7);

    public Duration getRetention() {
        return retention;
    }

    public void setRetention(Duration retention) {
        this.retention = retention;
    }
}
