/** The positions, the inbox and the dead letters in a relational database. Not for applications. */
@NullMarked
package io.messagingfailure.jdbc;

import org.jspecify.annotations.NullMarked;
