/** Reads the exceptions of clients that the application may not have. */
@NullMarked
package io.messagingfailure.internal.clients;

import org.jspecify.annotations.NullMarked;
