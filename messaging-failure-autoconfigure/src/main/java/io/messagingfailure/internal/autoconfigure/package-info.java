/** The auto-configuration: finds the handlers, checks the set-up and wires the parts together. */
@NullMarked
package io.messagingfailure.internal.autoconfigure;

import org.jspecify.annotations.NullMarked;
