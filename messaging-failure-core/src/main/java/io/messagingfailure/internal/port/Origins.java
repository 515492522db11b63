package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records whose producers a call's trace refers to.
 *
 * @param continued the record whose trace the call goes on with, or null if the call starts a trace
 * @param linked the records whose traces it only points to
 */
public record Origins(@Nullable Envelope continued, List<Envelope> linked) {}
