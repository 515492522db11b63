package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.InboxRow;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies of the inbox rows that the lane committed a moment ago, so that a quick retry need not read them back. Older
 * rows are read, which shows before the handler runs whether another owner has settled them.
 */
final class RecentRows {

    private static final long KEEP_MILLIS = 2_000;
    private static final int ROW_OVERHEAD = 512;

    private record Copy(List<InboxRow> rows, long bytes, long keptAt) {}

    /** Oldest first. A partition that is claimed again has new entries, which find nothing here. */
    private final Map<Inbox.Entry, Copy> copies = new LinkedHashMap<>();

    private long room;
    private long now;

    RecentRows(long maxBytes) {
        this.room = maxBytes;
    }

    void advanceTo(long time) {
        now = time;
        for (Iterator<Copy> oldest = copies.values().iterator(); oldest.hasNext(); ) {
            Copy copy = oldest.next();
            if (Math.abs(now - copy.keptAt()) < KEEP_MILLIS) {
                return;
            }
            room += copy.bytes();
            oldest.remove();
        }
    }

    /** The entry's rows have become these. An operator may discard a replay, so that is always read. */
    void written(Inbox.Entry entry, List<InboxRow> rows) {
        take(entry);
        long bytes = 0;
        for (InboxRow row : rows) {
            if (row.deadLetterId() != 0) {
                return;
            }
            String message = row.failure() == null ? null : row.failure().message();
            bytes += ROW_OVERHEAD + row.envelope().size() + (message == null ? 0 : message.length());
        }
        if (!entry.taken && !entry.holds && bytes <= room) {
            room -= bytes;
            copies.put(entry, new Copy(rows, bytes, now));
        }
    }

    /** Gives up the entry's rows, or returns null if they must be read. */
    @Nullable
    List<InboxRow> take(Inbox.Entry entry) {
        Copy copy = copies.isEmpty() ? null : copies.remove(entry);
        if (copy == null) {
            return null;
        }
        room += copy.bytes();
        return copy.rows();
    }
}
