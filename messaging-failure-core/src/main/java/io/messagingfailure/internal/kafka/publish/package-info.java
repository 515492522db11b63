/** The outbox's side towards Kafka: making records, and publishing them. */
@NullMarked
package io.messagingfailure.internal.kafka.publish;

import org.jspecify.annotations.NullMarked;
