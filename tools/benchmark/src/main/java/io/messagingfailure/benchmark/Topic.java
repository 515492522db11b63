package io.messagingfailure.benchmark;

import java.util.Random;

/**
 * A topic of four partitions that is filled once and read by many runs.
 *
 * @param keys the number of the key of each record
 */
record Topic(String name, int[] keys) {

    static final int PARTITIONS = 4;

    /** The same numbers give the same keys. */
    static Topic drawn(String name, int records, int keys) {
        return new Topic(name, new Random(1).ints(records, 0, keys).toArray());
    }

    int records() {
        return keys.length;
    }

    String key(int id) {
        return name + keys[id];
    }
}
