/** Runs the application's code: in its transaction and its hook, and under its timeout. It sees no lane's state. */
@NullMarked
package io.messagingfailure.internal.call;

import org.jspecify.annotations.NullMarked;
