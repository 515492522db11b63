package io.messagingfailure.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a release with schema version 1 left in a database and in Kafka. The resources in version-1 say how. */
public record VersionOne(TestDatabase kind) {

    /** How the names of this database's scripts end. */
    public String scriptSuffix() {
        return (server().equals("mariadb") ? "mysql" : server()) + ".sql";
    }

    /** The consumer group. Its topics add "-plain" and "-held", after their handlers. */
    public String group() {
        return "version-1-" + server();
    }

    public String schemaScript() {
        return read("version-1/schema-" + scriptSuffix());
    }

    public String rows() {
        return read("version-1/rows-" + server() + ".sql");
    }

    /** Lines of "record topic key value" and "offset topic offset metadata". */
    public List<String> kafka() {
        return read("version-1/kafka-" + server() + ".txt").lines().toList();
    }

    public void restoreTo(JdbcTemplate jdbc) {
        run(jdbc, schemaScript() + rows());
    }

    public static void run(JdbcTemplate jdbc, String script) {
        Pattern.compile(";\r?\n").splitAsStream(script).forEach(jdbc::execute);
    }

    public static String read(String resource) {
        try {
            return new ClassPathResource(resource).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String server() {
        return switch (kind) {
            case H2 -> "h2";
            case POSTGRESQL -> "postgresql";
            case MARIADB, MYSQL_DRIVER -> "mariadb";
        };
    }
}
