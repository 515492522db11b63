/** Sends records to Kafka with a database transaction. Start at {@link io.messagingfailure.outbox.Outbox}. */
@NullMarked
package io.messagingfailure.outbox;

import org.jspecify.annotations.NullMarked;
