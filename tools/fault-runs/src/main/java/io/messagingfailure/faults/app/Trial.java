package io.messagingfailure.faults.app;

import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * What a run tells the application.
 *
 * @param instance the name of this application
 * @param effects the file of all applications' outside effects
 * @param gauges the directory of this application's gauges
 * @param failedOnce the directory in which all applications note the flaky orders that have failed alone
 * @param outage every call fails while this file exists
 * @param work how long a call with several orders takes on top of its insert
 * @param slow whether every call waits, as for another service, so that parallel calls overlap
 * @param events the topic to which each order sends an event through the outbox, or empty
 */
@ConfigurationProperties("trial")
record Trial(
        String instance,
        Path effects,
        Path gauges,
        Path failedOnce,
        Path outage,
        @DefaultValue("0ms") Duration work,
        boolean slow,
        @DefaultValue("") String events,
        boolean sampleHeap) {}
