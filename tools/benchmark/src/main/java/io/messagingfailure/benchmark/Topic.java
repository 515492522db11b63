package io.messagingfailure.benchmark;

/**
 * A topic of four partitions that is filled once and read by many runs.
 *
 * @param keys the number of the key of each record
 */
record Topic(String name, int[] keys) {

    static final int PARTITIONS = 4;

    int records() {
        return keys.length;
    }

    String key(int id) {
        return name + keys[id];
    }
}
