/** The application under test. It uses only the starter's public API. */
@NullMarked
package io.messagingfailure.faults.app;

import org.jspecify.annotations.NullMarked;
