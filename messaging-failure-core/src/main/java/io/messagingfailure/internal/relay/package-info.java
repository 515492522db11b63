/** Takes the outbox's rows to the broker. It knows no SQL and no Kafka client, and never sleeps in a step. */
@NullMarked
package io.messagingfailure.internal.relay;

import org.jspecify.annotations.NullMarked;
