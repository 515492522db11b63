/** The loop that takes messages through {@code intake}, {@code batch}, {@code call}, {@code failure}, {@code settle}. */
@NullMarked
package io.messagingfailure.internal.lane;

import org.jspecify.annotations.NullMarked;
