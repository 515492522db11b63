/** The messages that a lane works through together, their order by key, and the plan of each call. */
@NullMarked
package io.messagingfailure.internal.batch;

import org.jspecify.annotations.NullMarked;
