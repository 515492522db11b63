package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Picks something out of a record. */
interface Selector {

    String HEADER = "header:";

    Selector NONE = (envelope, record) -> null;

    /**
     * Gives what the record has for this selector, or null.
     *
     * @param record the decoded record, which only an expression is sure to get
     */
    @Nullable
    Object select(Envelope envelope, @Nullable ConsumerRecord<?, ?> record);

    /** Parses the text of one of the annotation's attributes. */
    static Selector parse(String attribute, String text) {
        if (text.isEmpty()) {
            return NONE;
        }
        if (text.equals("key")) {
            return (envelope, record) -> envelope.key();
        }
        if (!text.startsWith(HEADER)) {
            return new ExpressionSelector(attribute, text);
        }
        String name = text.substring(HEADER.length()).strip();
        if (name.isEmpty()) {
            throw refusal(attribute, text, "names no header");
        }
        return (envelope, record) -> lastHeader(envelope.headers(), name);
    }

    static InvalidHandlerException refusal(String attribute, String text, String fault) {
        return new InvalidHandlerException(
                "The selector %s = \"%s\" %s.".formatted(attribute, text, fault),
                "Use key, header:name, or a SpEL expression that reads the ConsumerRecord, such as value.customerId.");
    }

    private static byte @Nullable [] lastHeader(List<Header> headers, String name) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            if (headers.get(i).name().equals(name)) {
                return headers.get(i).value();
            }
        }
        return null;
    }
}
