/** What a failure means for its messages. Nothing here changes a batch or the store. */
@NullMarked
package io.messagingfailure.internal.failure;

import org.jspecify.annotations.NullMarked;
