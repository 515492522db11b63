/** The consumer behind a lane: it only polls, pauses and commits. */
@NullMarked
package io.messagingfailure.internal.kafka;

import org.jspecify.annotations.NullMarked;
