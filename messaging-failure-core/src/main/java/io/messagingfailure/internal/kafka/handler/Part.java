package io.messagingfailure.internal.kafka.handler;

/** The two parts of a record that are deserialized. */
enum Part {
    KEY,
    VALUE;

    /** The consumer property that names this part's deserializer. */
    String property() {
        return this + ".deserializer";
    }

    @Override
    public String toString() {
        return this == KEY ? "key" : "value";
    }
}
