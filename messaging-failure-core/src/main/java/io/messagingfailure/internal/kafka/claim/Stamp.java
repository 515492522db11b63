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
public record Stamp(String token) {

    private static final String PREFIX = "messaging-failure:1:";

    private static final Pattern EPOCH = Pattern.compile(":epoch=(\\d{1,9})");

    private static final Pattern SETTLED = Pattern.compile(":settled=(\\d{1,18})");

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

    GroupMember.Offset on(String group, Partition partition, GroupMember.Place place, Note note) {
        return on(group, partition, place, place.offset(), note);
    }

    /**
     * The epoch goes in the metadata: in the offset's own field, a copy of it would mislead clients of a mirror.
     *
     * @param settled the row's position. From there up to the place, the log has nothing for the handler
     */
    GroupMember.Offset on(String group, Partition partition, GroupMember.Place place, long settled, Note note) {
        String epoch = place.epoch() == null ? "" : ":epoch=" + place.epoch();
        String gap = settled < place.offset() ? ":settled=" + settled : "";
        return new GroupMember.Offset(
                place.offset(), prefix(group, partition, place.offset()) + token + epoch + gap + note.suffix);
    }

    /**
     * From which offset up to the committed one the log has no message. A row's position moves only with messages, so it
     * stays before transaction markers, and before records that are aborted or dropped.
     */
    public static long emptyFrom(String group, Partition partition, GroupMember.Offset committed) {
        Matcher settled = SETTLED.matcher(committed.metadata());
        return of(group, partition, committed) != null && settled.find()
                ? Long.parseLong(settled.group(1))
                : committed.offset();
    }

    /** Whether an operator has yet to say where to go on. */
    public static boolean isUndecided(GroupMember.Offset committed) {
        return Note.UNDECIDED.isOn(committed);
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
