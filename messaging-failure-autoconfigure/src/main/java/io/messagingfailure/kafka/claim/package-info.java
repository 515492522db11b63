/** Claiming partitions and buffering their records, apart from any real consumer. Not for applications. */
@NullMarked
package io.messagingfailure.kafka.claim;

import org.jspecify.annotations.NullMarked;
