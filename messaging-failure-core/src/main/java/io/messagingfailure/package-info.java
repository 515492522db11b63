/** What a handler is written with: {@link BatchHandler} and {@link ApplyItemException}. */
@NullMarked
package io.messagingfailure;

import org.jspecify.annotations.NullMarked;
