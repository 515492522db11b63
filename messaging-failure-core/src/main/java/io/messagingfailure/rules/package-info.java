/** The failure rules, which decide what becomes of a message that failed. */
@NullMarked
package io.messagingfailure.rules;

import org.jspecify.annotations.NullMarked;
