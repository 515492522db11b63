/** What operators read from the tables and change in them, and retention. */
@NullMarked
package io.messagingfailure.internal.jdbc.operator;

import org.jspecify.annotations.NullMarked;
