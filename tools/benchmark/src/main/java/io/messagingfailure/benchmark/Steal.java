package io.messagingfailure.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The processor time that a hypervisor has given to other machines, as Linux counts it. Elsewhere it is none. */
record Steal(long stolen, long total) {

    private static final Path STAT = Path.of("/proc/stat");

    /** In the first line of the file, the columns up to this one add up to all time. */
    private static final int COLUMN = 8;

    static Steal now() {
        if (!Files.exists(STAT)) {
            return new Steal(0, 0);
        }
        try {
            long[] ticks = Arrays.stream(Files.readAllLines(STAT).get(0).split(" +", -1))
                    .skip(1)
                    .limit(COLUMN)
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Steal(ticks[COLUMN - 1], Arrays.stream(ticks).sum());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    double percentSince() {
        Steal later = now();
        return 100.0 * (later.stolen - stolen) / Math.max(1, later.total - total);
    }
}
