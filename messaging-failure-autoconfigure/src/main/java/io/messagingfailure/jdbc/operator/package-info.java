/** What operators read from the tables and change in them, and retention. */
@NullMarked
package io.messagingfailure.jdbc.operator;

import org.jspecify.annotations.NullMarked;
