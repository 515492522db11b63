package io.messagingfailure.internal.autoconfigure;

import org.springframework.core.env.Environment;

/** Boot's own class for this is in another package on each line. */
final class VirtualThreads {

    private VirtualThreads() {}

    static boolean wanted(Environment environment) {
        return Runtime.version().feature() >= 21
                && environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false);
    }
}
