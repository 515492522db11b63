package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;

/**
 * One of the SQL scripts in the jar.
 *
 * @param path where users find it in the jar
 * @param text its statements, with the default prefix and without the comment lines
 */
record Script(String path, String text) {

    private static final Pattern STATEMENT = Pattern.compile("(?:[^;']++|'[^']*+')++");
    private static final Pattern TABLE = Pattern.compile("create table if not exists messaging_(\\w+)");

    /** The first group is there if the name takes no schema. */
    private static final Pattern NAME = Pattern.compile("(index if not exists |table_name = ')?messaging_(\\w+)");

    /** Creates the whole current version. Its last statement records that version. */
    static Script creating(Dialect dialect) {
        return read("schema-" + dialect.scriptSuffix());
    }

    static Script upgrading(Dialect dialect, long from) {
        return read("upgrade-" + from + "-to-" + (from + 1) + "-" + dialect.scriptSuffix());
    }

    private static Script read(String name) {
        ClassPathResource resource =
                new ClassPathResource("io/messagingfailure/jdbc/" + name, Script.class.getClassLoader());
        try {
            return new Script(
                    resource.getPath(), resource.getContentAsString(UTF_8).replaceAll("(?m)^ *--.*", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The tables that it creates, without their prefix. */
    List<String> tables() {
        return TABLE.matcher(text).results().map(table -> table.group(1)).toList();
    }

    /** The statements for the tables that the settings name. */
    List<String> statements(JdbcSettings settings) {
        String named = NAME.matcher(text)
                .replaceAll(name -> (name.group(1) == null ? settings.qualifiedPrefix() : "$1" + settings.tablePrefix())
                        + name.group(2));
        if (settings.schema() != null) {
            named = named.replace("table_schema = database()", "table_schema = '" + settings.schema() + "'");
        }
        return STATEMENT
                .matcher(named)
                .results()
                .map(MatchResult::group)
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }
}
