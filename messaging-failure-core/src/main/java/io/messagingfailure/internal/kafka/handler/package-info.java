/** Decodes records into what a handler method takes, and calls it. */
@NullMarked
package io.messagingfailure.internal.kafka.handler;

import org.jspecify.annotations.NullMarked;
