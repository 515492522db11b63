/** Dead letters as applications and operators see them. */
@NullMarked
package io.messagingfailure.deadletter;

import org.jspecify.annotations.NullMarked;
