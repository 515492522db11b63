package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Control;
import java.util.List;

/** The rows through which operators reach a handler on every instance. */
record HandlerTable(Database database) {

    Control read(String group, String handler) {
        return read(Hashes.handlerId(group, handler), group, handler);
    }

    /** Inserts the row if it is missing. */
    Control read(long id, String group, String handler) {
        List<Control> found = select(id);
        if (found.isEmpty()) {
            database.insertIfAbsent("""
                    insert into {handler} (handler_id, group_id, handler, paused, resumes, releases, revision)
                    values (?, ?, ?, false, 0, 0, 0)
                    """, id, group, handler);
            found = select(id);
        }
        return found.get(0);
    }

    private List<Control> select(long id) {
        return database.sql()
                .query(
                        "select paused, resumes, releases, revision, requests from {handler} where handler_id = ?",
                        row -> new Control(
                                row.getBoolean(1),
                                row.getLong(2),
                                row.getLong(3),
                                row.getLong(4),
                                RequestLines.read(row.getString(5))),
                        id);
    }
}
