/** Commits verdicts, makes the lane's memory follow, and moves what failed for good to the dead letters. */
@NullMarked
package io.messagingfailure.internal.settle;

import org.jspecify.annotations.NullMarked;
