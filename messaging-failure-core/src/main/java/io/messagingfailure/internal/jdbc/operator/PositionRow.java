package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.port.Partition;
import java.util.List;

/** A partition that a consumer group has claimed at some time. */
record PositionRow(long id, String group, Partition partition, long offset, int streak, long heldMillis) {

    static List<PositionRow> all(Tables tables) {
        return select(tables, "");
    }

    /** Those that a handler reads, in order. */
    static List<PositionRow> of(Tables tables, HandlerInfo handler) {
        return select(tables, "where group_id = ? order by topic, partition_no", handler.group()).stream()
                .filter(row -> handler.reads(row.partition().topic()))
                .toList();
    }

    private static List<PositionRow> select(Tables tables, String rest, Object... arguments) {
        return tables.query(
                "select partition_id, group_id, topic, partition_no, next_offset, guard_streak, suspended_millis from {position} "
                        + rest,
                row -> new PositionRow(
                        row.getLong(1),
                        row.getString(2),
                        new Partition(row.getString(3), row.getInt(4)),
                        row.getLong(5),
                        row.getInt(6),
                        row.getLong(7)),
                arguments);
    }
}
