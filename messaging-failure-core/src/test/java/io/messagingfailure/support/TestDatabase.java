package io.messagingfailure.support;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalMariaDb;
import io.messagingfailure.local.LocalPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The databases that the store runs on. Each server starts on first use and is shared by the whole JVM. */
public enum TestDatabase {
    /** H2 in a file. */
    H2,
    POSTGRESQL,
    MARIADB,
    /** MySQL's driver, on the server that {@code MYSQL_URL} names (user and password included), or else on MariaDB. */
    MYSQL_DRIVER;

    private static final String MYSQL_URL = System.getenv("MYSQL_URL");

    /** An empty database. */
    public record Fresh(String url, String user, String password) {

        /** A data source without a pool, which needs no closing. */
        public DataSource dataSource() {
            return new DriverManagerDataSource(url, user, password);
        }

        /** A pool, which the caller closes. */
        public HikariDataSource pool(int size) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pool.setUsername(user);
            pool.setPassword(password);
            pool.setMaximumPoolSize(size);
            pool.setMinimumIdle(0);
            pool.setConnectionTimeout(5_000);
            return pool;
        }
    }

    /** The databases that this machine can run. It prints what it leaves out, and fails instead if {@code CI=true}. */
    public static List<TestDatabase> available() {
        List<TestDatabase> missing =
                Stream.of(values()).filter(database -> !database.isInstalled()).toList();
        if (!missing.isEmpty()) {
            String notice = "The tests on " + missing + " are LEFT OUT: mariadbd is not installed.";
            if (Boolean.parseBoolean(System.getenv("CI"))) {
                throw new IllegalStateException(notice + " CI must run them: install mariadb-server.");
            }
            System.err.println(notice);
        }
        return Stream.of(values())
                .filter(TestDatabase::isInstalled)
                .filter(database -> !(Suite.QUICK && database.isMariaDbServer() && database == MYSQL_DRIVER))
                .toList();
    }

    /** The databases that most tests of a whole application run on. */
    public static List<TestDatabase> endToEnd() {
        return Suite.QUICK ? List.of(POSTGRESQL) : List.of(POSTGRESQL, H2);
    }

    /** Creates an empty database. */
    public Fresh create() {
        return switch (this) {
            case H2 -> new Fresh("jdbc:h2:file:" + h2Directory().resolve("db") + ";DB_CLOSE_DELAY=10", "sa", "");
            case POSTGRESQL -> fresh(Postgres.SERVER.createDatabase());
            case MARIADB -> fresh(MariaDb.SERVER.createDatabase());
            case MYSQL_DRIVER -> MYSQL_URL == null ? mariaDbThroughMySqlDriver() : realMySql();
        };
    }

    /** Whether the server is MariaDB, whichever driver speaks to it. */
    public boolean isMariaDbServer() {
        return this == MARIADB || (this == MYSQL_DRIVER && MYSQL_URL == null);
    }

    private boolean isInstalled() {
        return !isMariaDbServer() || LocalMariaDb.isInstalled();
    }

    private static Fresh fresh(LocalDatabase database) {
        return new Fresh(database.url(), database.user(), database.password());
    }

    private static Path h2Directory() {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target", "h2")), "db")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Fresh mariaDbThroughMySqlDriver() {
        Fresh database = MARIADB.create();
        return new Fresh(database.url().replace("jdbc:mariadb:", "jdbc:mysql:"), database.user(), database.password());
    }

    private static Fresh realMySql() {
        String name = "test_" + UUID.randomUUID().toString().replace("-", "");
        new JdbcTemplate(new DriverManagerDataSource(MYSQL_URL)).execute("create database " + name);
        String url = MYSQL_URL.replaceFirst("(//[^/?]+)[^?]*(\\?.*)?", "$1/" + name);
        return new Fresh(url, mySqlParameter("user"), mySqlParameter("password"));
    }

    private static String mySqlParameter(String name) {
        Matcher matcher = Pattern.compile("[?&]" + name + "=([^&]*)").matcher(MYSQL_URL);
        return matcher.find() ? matcher.group(1) : "";
    }

    private static final class Postgres {
        static final LocalPostgres SERVER = LocalPostgres.start();
    }

    private static final class MariaDb {
        static final LocalMariaDb SERVER = LocalMariaDb.start();
    }
}
