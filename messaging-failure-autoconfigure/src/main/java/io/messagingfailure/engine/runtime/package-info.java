/** Runs lanes on threads, and watches over them. Not for applications. */
@NullMarked
package io.messagingfailure.engine.runtime;

import org.jspecify.annotations.NullMarked;
