package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BOOLEAN;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link LogHistory} in a position row. A log is written as {@code cluster/topic}, and a former one adds its offset. */
final class LogColumns {

    static final Columns<LogHistory> COLUMNS = new Columns<LogHistory>()
            .with("cluster_id", TEXT, logs -> logs.current().cluster())
            .with("topic_id", TEXT, logs -> logs.current().topic())
            .with("former_logs", TEXT, logs -> logs.former().isEmpty() ? null : text(logs.former()))
            .with("doubted_log", TEXT, logs -> logs.doubted() == null ? null : text(logs.doubted()))
            .with("vanished", BOOLEAN, LogHistory::vanished);

    private LogColumns() {}

    static LogHistory read(ResultSet row) throws SQLException {
        String former = row.getString("former_logs");
        String doubted = row.getString("doubted_log");
        return new LogHistory(
                new LogId(row.getString("cluster_id"), row.getString("topic_id")),
                former == null
                        ? List.of()
                        : former.lines().map(LogColumns::former).toList(),
                doubted == null ? null : log(doubted),
                row.getBoolean("vanished"));
    }

    static String text(LogId log) {
        return encode(log.cluster()) + "/" + encode(log.topic());
    }

    private static String text(List<LogHistory.Former> former) {
        return former.stream()
                .map(earlier -> text(earlier.log()) + "/" + earlier.offset())
                .collect(Collectors.joining("\n"));
    }

    private static LogHistory.Former former(String line) {
        return new LogHistory.Former(log(line), Long.parseLong(line.substring(line.lastIndexOf('/') + 1)));
    }

    private static LogId log(String text) {
        String[] parts = text.split("/", -1);
        return new LogId(decode(parts[0]), decode(parts[1]));
    }

    private static String encode(@Nullable String id) {
        return id == null ? "" : URLEncoder.encode(id, UTF_8);
    }

    private static @Nullable String decode(String id) {
        return id.isEmpty() ? null : URLDecoder.decode(id, UTF_8);
    }
}
