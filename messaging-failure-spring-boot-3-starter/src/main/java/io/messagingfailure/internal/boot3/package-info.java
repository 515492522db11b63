/** What Boot 3 needs in another form than Boot 4. All else is shared. */
@NullMarked
package io.messagingfailure.internal.boot3;

import org.jspecify.annotations.NullMarked;
