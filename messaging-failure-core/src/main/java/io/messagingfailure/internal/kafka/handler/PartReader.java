package io.messagingfailure.internal.kafka.handler;

import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;

/** Turns the bytes of a key or a value into an object that shares nothing with them, or throws. */
interface PartReader extends AutoCloseable {

    /**
     * Reads one part of a record.
     *
     * @param headers gives a copy of the record's headers, which the reader may change
     */
    Object read(String topic, Supplier<Headers> headers, byte[] bytes);

    @Override
    default void close() {}
}
