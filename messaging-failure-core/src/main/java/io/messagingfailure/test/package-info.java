/** Tests handlers without a broker. Start at {@link io.messagingfailure.test.AutoConfigureTestMessaging}. */
@NullMarked
package io.messagingfailure.test;

import org.jspecify.annotations.NullMarked;
