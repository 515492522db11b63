/** The positions, the inbox and the dead letters in a relational database. */
@NullMarked
package io.messagingfailure.internal.jdbc;

import org.jspecify.annotations.NullMarked;
