/** The properties under {@code messaging}. */
@NullMarked
package io.messagingfailure.internal.autoconfigure.properties;

import org.jspecify.annotations.NullMarked;
