/** The health of handlers. */
@NullMarked
package io.messagingfailure.actuate.health;

import org.jspecify.annotations.NullMarked;
