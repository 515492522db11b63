/** Handlers as operators see and steer them. */
@NullMarked
package io.messagingfailure.engine.control;

import org.jspecify.annotations.NullMarked;
