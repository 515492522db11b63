package io.messagingfailure.benchmark;

import java.time.Duration;

/**
 * Work that takes one message a call: wait, as for another service, and insert a row.
 *
 * @param atOnce how many calls may run at once
 * @param connections the size of the pool
 * @param failOneIn one message in so many is opaque poison, and as many succeed on their first retry; 0 for none
 */
record Job(Topic topic, Duration waits, int atOnce, int connections, int failOneIn) {

    boolean isPoison(int id) {
        return Order.isPicked(id, failOneIn);
    }

    boolean isHealthy(int id) {
        return !isPoison(id) && !Order.isPicked(id + topic.records(), failOneIn);
    }
}
