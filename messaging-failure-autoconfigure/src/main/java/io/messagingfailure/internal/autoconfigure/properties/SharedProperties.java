package io.messagingfailure.internal.autoconfigure.properties;

import org.springframework.boot.context.properties.NestedConfigurationProperty;

/** The properties that apply to all handlers, and that each handler can override. */
public class SharedProperties {

    /** How the handler is called. */
    @NestedConfigurationProperty
    private final BatchProperties batch = new BatchProperties();

    /** What becomes of messages that fail. */
    @NestedConfigurationProperty
    private final DeadLetterProperties deadLetter = new DeadLetterProperties();

    /** The inbox. */
    @NestedConfigurationProperty
    private final InboxProperties inbox = new InboxProperties();

    /** Deduplication by message id. */
    @NestedConfigurationProperty
    private final DeduplicationProperties deduplication = new DeduplicationProperties();

    public BatchProperties getBatch() {
        return batch;
    }

    public DeadLetterProperties getDeadLetter() {
        return deadLetter;
    }

    public InboxProperties getInbox() {
        return inbox;
    }

    public DeduplicationProperties getDeduplication() {
        return deduplication;
    }
}
