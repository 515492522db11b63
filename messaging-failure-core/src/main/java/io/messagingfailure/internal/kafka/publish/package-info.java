/** Publishes dead letters to a dead-letter topic. */
@NullMarked
package io.messagingfailure.internal.kafka.publish;

import org.jspecify.annotations.NullMarked;
