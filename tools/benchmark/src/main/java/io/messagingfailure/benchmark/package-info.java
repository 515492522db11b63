/** Runs the starter and spring-kafka in turn on one broker and one PostgreSQL, and prints how they compare. */
@NullMarked
package io.messagingfailure.benchmark;

import org.jspecify.annotations.NullMarked;
