/** The lane, and everything that decides a message's fate. It knows no SQL, no Kafka consumer and no Boot. Not for applications. */
@NullMarked
package io.messagingfailure.engine;

import org.jspecify.annotations.NullMarked;
