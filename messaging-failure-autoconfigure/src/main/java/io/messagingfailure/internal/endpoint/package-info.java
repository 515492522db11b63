/** The {@code deadletters} actuator endpoint: an HTTP API for dead letters and handlers, and the console. */
@NullMarked
package io.messagingfailure.internal.endpoint;

import org.jspecify.annotations.NullMarked;
