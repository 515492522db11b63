package io.messagingfailure.internal.autoconfigure.properties;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties of one handler. They beat the global ones and the attributes of its annotation. */
public class HandlerProperties extends SharedProperties {

    /** Number of lanes, each a consumer and a thread. */
    private @Nullable Integer concurrency;

    /** Whether the handler starts with the application. */
    private @Nullable Boolean autoStartup;

    /** Kafka consumer properties. */
    private final Map<String, String> properties = new LinkedHashMap<>();

    public @Nullable Integer getConcurrency() {
        return concurrency;
    }

    public void setConcurrency(@Nullable Integer concurrency) {
        this.concurrency = concurrency;
    }

    public @Nullable Boolean getAutoStartup() {
        return autoStartup;
    }

    public void setAutoStartup(@Nullable Boolean autoStartup) {
        this.autoStartup = autoStartup;
    }

    public Map<String, String> getProperties() {
        return properties;
    }
}
