package io.messagingfailure.internal.port;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The logs that a group has read under one partition's name.
 *
 * @param current the log that the position is an offset of
 * @param former where the position stood in the logs before, the latest first
 * @param doubted the log for which an operator has been asked where to go on
 * @param vanished whether the topic is now another log that lacks this partition
 */
public record LogHistory(
        LogId current, List<Former> former, @Nullable LogId doubted, boolean vanished) {

    public static final LogHistory UNKNOWN = of(new LogId(null, null));

    /** A log that has been forgotten is treated like one that was never read. */
    private static final int REMEMBERED = 16;

    /** A log that was left, and the position in it then. */
    public record Former(LogId log, long offset) {}

    public static LogHistory of(LogId log) {
        return new LogHistory(log, List.of(), null, false);
    }

    /** Where the position stood when it left {@code log}, or null if it was never there. */
    public @Nullable Long leftAt(LogId log) {
        return former.stream()
                .filter(earlier -> !earlier.log().differsFrom(log))
                .map(Former::offset)
                .findFirst()
                .orElse(null);
    }

    public boolean doubts(LogId log) {
        return doubted != null && !doubted.differsFrom(log);
    }

    /** After a claim on {@code log}, before which the position was {@code offset}. */
    public LogHistory claimedOn(LogId log, long offset) {
        if (!current.differsFrom(log)) {
            LogId known = new LogId(
                    log.cluster() != null ? log.cluster() : current.cluster(),
                    log.topic() != null ? log.topic() : current.topic());
            return new LogHistory(known, former, null, false);
        }
        List<Former> left = Stream.concat(Stream.of(new Former(current, offset)), former.stream())
                .filter(earlier -> earlier.log().differsFrom(log))
                .limit(REMEMBERED)
                .toList();
        return new LogHistory(log, left, null, false);
    }

    public LogHistory asVanished() {
        return new LogHistory(current, former, doubted, true);
    }
}
