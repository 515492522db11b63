/** Runs lanes on threads, and watches over them. */
@NullMarked
package io.messagingfailure.internal.runtime;

import org.jspecify.annotations.NullMarked;
