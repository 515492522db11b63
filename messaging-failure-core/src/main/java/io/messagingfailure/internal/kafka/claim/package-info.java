/** Claiming partitions and buffering their records, apart from any real consumer. */
@NullMarked
package io.messagingfailure.internal.kafka.claim;

import org.jspecify.annotations.NullMarked;
