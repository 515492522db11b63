/** The health of handlers. */
@NullMarked
package io.messagingfailure.internal.health;

import org.jspecify.annotations.NullMarked;
