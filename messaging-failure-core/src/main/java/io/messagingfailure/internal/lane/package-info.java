/** The lane, and everything that decides a message's fate. It knows no SQL, no Kafka consumer and no Boot. */
@NullMarked
package io.messagingfailure.internal.lane;

import org.jspecify.annotations.NullMarked;
