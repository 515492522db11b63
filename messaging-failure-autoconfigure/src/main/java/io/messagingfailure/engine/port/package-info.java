/** What the engine asks of the world around it, and the values that pass between them. Not for applications. */
@NullMarked
package io.messagingfailure.engine.port;

import org.jspecify.annotations.NullMarked;
