/** The properties under {@code messaging}. */
@NullMarked
package io.messagingfailure.autoconfigure.properties;

import org.jspecify.annotations.NullMarked;
