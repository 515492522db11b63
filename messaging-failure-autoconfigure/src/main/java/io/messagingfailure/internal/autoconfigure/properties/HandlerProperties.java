package io.messagingfailure.internal.autoconfigure.properties;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties of one handler. They beat the global ones and the attributes of its annotation. */
public class HandlerProperties extends SharedProperties {

    /** Number of lanes, each a consumer and a thread. */
    private @Nullable Integer concurrency;

    /** Most calls at once in this instance, over all lanes. With 1, each lane makes its own calls. */
    private @Nullable Integer parallelism;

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

    public @Nullable Integer getParallelism() {
        return parallelism;
    }

    public void setParallelism(@Nullable Integer parallelism) {
        this.parallelism = parallelism;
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
