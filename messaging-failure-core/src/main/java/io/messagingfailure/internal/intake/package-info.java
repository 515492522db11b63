/** Chooses what a lane runs next, from an index of its inbox. It writes no message to the store. */
@NullMarked
package io.messagingfailure.internal.intake;

import org.jspecify.annotations.NullMarked;
