/** The consumer behind a lane: it only polls, pauses and commits. Not for applications. */
@NullMarked
package io.messagingfailure.kafka;

import org.jspecify.annotations.NullMarked;
