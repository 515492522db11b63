package io.messagingfailure.internal.relay;

import java.util.function.BiConsumer;

/** A bean that gives the headers which carry the current thread's trace. */
@FunctionalInterface
public interface TraceHeaders {

    void forEach(BiConsumer<String, String> header);
}
