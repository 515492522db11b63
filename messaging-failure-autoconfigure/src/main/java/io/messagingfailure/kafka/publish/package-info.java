/** Publishes dead letters to a dead-letter topic. Not for applications. */
@NullMarked
package io.messagingfailure.kafka.publish;

import org.jspecify.annotations.NullMarked;
