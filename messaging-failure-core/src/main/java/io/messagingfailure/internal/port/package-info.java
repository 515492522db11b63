/** What the engine asks of the world around it, and the values that pass between them. */
@NullMarked
package io.messagingfailure.internal.port;

import org.jspecify.annotations.NullMarked;
