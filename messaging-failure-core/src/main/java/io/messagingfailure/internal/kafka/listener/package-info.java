/** Runs an application's {@code @KafkaListener}s as handlers, through the adapters that spring-kafka made for them. */
@NullMarked
package io.messagingfailure.internal.kafka.listener;

import org.jspecify.annotations.NullMarked;
