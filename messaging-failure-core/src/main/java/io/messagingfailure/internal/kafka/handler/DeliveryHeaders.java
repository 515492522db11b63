package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.springframework.kafka.support.KafkaHeaders;

/** The headers that tell a handler of a retry or a replay. They go on its copy of a record, so they are never stored. */
public final class DeliveryHeaders {

    private static final String REPLAY = "messaging_replay";

    private DeliveryHeaders() {}

    /** Replaces any that came from Kafka, as they do when a handler forwards the headers that it got. */
    public static void set(Headers headers, int attempt, long deadLetterId) {
        headers.remove(KafkaHeaders.DELIVERY_ATTEMPT).remove(REPLAY);
        headers.add(
                KafkaHeaders.DELIVERY_ATTEMPT,
                ByteBuffer.allocate(Integer.BYTES).putInt(attempt).array());
        if (deadLetterId != 0) {
            headers.add(REPLAY, Long.toString(deadLetterId).getBytes(UTF_8));
        }
    }
}
