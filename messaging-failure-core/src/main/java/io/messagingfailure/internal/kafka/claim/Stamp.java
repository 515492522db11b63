package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.internal.port.Partition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a committed offset, which ties it to a position row.
 *
 * @param token the row's token
 */
record Stamp(String token) {

    private static final String PREFIX = "messaging-failure:1:";

    private static final Pattern EPOCH = Pattern.compile(":epoch=(\\d{1,9})");

    /** What else a stamp says. */
    enum Note {
        NONE(""),
        /** The member gave the partition up, so an owner left in the row was only busy and has not crashed. */
        HANDOVER(":handover"),
        /** The offset is only a proposal. An operator accepts or changes it with Kafka's tool, which drops the stamp. */
        UNDECIDED(":undecided");

        private final String suffix;

        Note(String suffix) {
            this.suffix = suffix;
        }

        boolean isOn(GroupMember.@Nullable Offset committed) {
            return committed != null && isAny(committed) && committed.metadata().endsWith(suffix);
        }
    }

    /** The epoch goes in the metadata: in the offset's own field, a copy of it would mislead clients of a mirror. */
    GroupMember.Offset on(String group, Partition partition, GroupMember.Place place, Note note) {
        String epoch = place.epoch() == null ? "" : ":epoch=" + place.epoch();
        return new GroupMember.Offset(
                place.offset(), prefix(group, partition, place.offset()) + token + epoch + note.suffix);
    }

    static @Nullable Integer epochOf(GroupMember.Offset committed) {
        Matcher epoch = EPOCH.matcher(committed.metadata());
        return epoch.find() ? Integer.valueOf(epoch.group(1)) : null;
    }

    /** Whether it has a stamp, even one that was made for another offset or group. */
    static boolean isAny(GroupMember.Offset committed) {
        return committed.metadata().startsWith(PREFIX);
    }

    /** Null if there is none, or if it was made for another offset or group, as after a reset or a copy. */
    static @Nullable Stamp of(String group, Partition partition, GroupMember.@Nullable Offset committed) {
        if (committed == null) {
            return null;
        }
        String prefix = prefix(group, partition, committed.offset());
        return committed.metadata().startsWith(prefix)
                ? new Stamp(committed.metadata().substring(prefix.length()).split(":", 2)[0])
                : null;
    }

    private static String prefix(String group, Partition partition, long offset) {
        return PREFIX + Integer.toHexString((group + "/" + partition).hashCode()) + ":" + offset + ":";
    }
}
