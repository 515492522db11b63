package io.messagingfailure.kafka.claim;

import io.messagingfailure.engine.port.Partition;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a committed offset, which ties it to a position row.
 *
 * @param token the row's token
 */
record Stamp(String token) {

    private static final String PREFIX = "messaging-failure:1:";

    GroupMember.Offset on(String group, Partition partition, long offset) {
        return new GroupMember.Offset(offset, prefix(group, partition, offset) + token);
    }

    /** Null if there is none, or if it was made for another offset or group, as after a reset or a copy. */
    static @Nullable Stamp of(String group, Partition partition, GroupMember.Offset committed) {
        String prefix = prefix(group, partition, committed.offset());
        return committed.metadata().startsWith(prefix)
                ? new Stamp(committed.metadata().substring(prefix.length()))
                : null;
    }

    private static String prefix(String group, Partition partition, long offset) {
        return PREFIX + Integer.toHexString((group + "/" + partition).hashCode()) + ":" + offset + ":";
    }
}
