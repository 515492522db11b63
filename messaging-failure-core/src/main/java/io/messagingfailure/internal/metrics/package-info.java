/** Meters and observations of handlers. Their names and tags are API; the classes are not. */
@NullMarked
package io.messagingfailure.internal.metrics;

import org.jspecify.annotations.NullMarked;
