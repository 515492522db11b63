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

    /** Says that the member gave the partition up, so an owner left in the row was only busy and has not crashed. */
    private static final String HANDOVER = ":handover";

    GroupMember.Offset on(String group, Partition partition, long offset, boolean handover) {
        return new GroupMember.Offset(offset, prefix(group, partition, offset) + token + (handover ? HANDOVER : ""));
    }

    static boolean isHandover(GroupMember.@Nullable Offset committed) {
        return committed != null && committed.metadata().endsWith(HANDOVER);
    }

    /** Null if there is none, or if it was made for another offset or group, as after a reset or a copy. */
    static @Nullable Stamp of(String group, Partition partition, GroupMember.Offset committed) {
        String prefix = prefix(group, partition, committed.offset());
        return committed.metadata().startsWith(prefix)
                ? new Stamp(committed.metadata().substring(prefix.length()).replace(HANDOVER, ""))
                : null;
    }

    private static String prefix(String group, Partition partition, long offset) {
        return PREFIX + Integer.toHexString((group + "/" + partition).hashCode()) + ":" + offset + ":";
    }
}
