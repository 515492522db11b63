/** Starts servers and application processes, does them harm, and audits what became of every record. */
@NullMarked
package io.messagingfailure.faults;

import org.jspecify.annotations.NullMarked;
