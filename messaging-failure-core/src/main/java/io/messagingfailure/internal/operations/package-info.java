/** What the endpoint asks beyond the beans that applications use. */
@NullMarked
package io.messagingfailure.internal.operations;

import org.jspecify.annotations.NullMarked;
