package io.messagingfailure.local;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The MariaDB server that is installed on this machine, run on loopback. Its user must depend on MariaDB's driver. */
public final class LocalMariaDb implements DatabaseServer {

    private static final String USER = "root";

    private final ServerHome home = ServerHome.create("local-mariadb");
    private final Path log = home.directory().resolve("server.log");
    private @Nullable Process server;
    private int databases;

    private LocalMariaDb() {}

    /** Whether {@code mariadbd} is on the path or in {@code /usr/sbin}. */
    public static boolean isInstalled() {
        return find("mariadbd").isPresent();
    }

    /** Starts a server with new data that does not wait for the disk. */
    public static LocalMariaDb start() {
        LocalMariaDb mariaDb = new LocalMariaDb();
        Runtime.getRuntime().addShutdownHook(new Thread(mariaDb::close));
        Process install =
                mariaDb.run("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db");
        if (install.onExit().join().exitValue() != 0) {
            throw mariaDb.failure("mariadb-install-db failed");
        }
        mariaDb.startAgain();
        return mariaDb;
    }

    @Override
    public synchronized LocalDatabase createDatabase() {
        String name = "db" + ++databases;
        try {
            execute("create database " + name + " character set utf8mb4");
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create a database on port " + home.port(), e);
        }
        return new LocalDatabase(url(name), USER, "");
    }

    @Override
    public synchronized void startAgain() {
        if (server != null) {
            return;
        }
        Process process = run(
                "mariadbd",
                "--bind-address=127.0.0.1",
                "--port=" + home.port(),
                "--socket=" + home.directory().resolve("socket"),
                "--max-connections=300",
                "--innodb-flush-log-at-trx-commit=2");
        server = process;
        Instant deadline = Instant.now().plusSeconds(60);
        while (true) {
            try {
                execute("select 1");
                return;
            } catch (SQLException e) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    throw failure("mariadbd does not answer: " + e.getMessage());
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        }
    }

    @Override
    public synchronized void stop() {
        if (server != null) {
            server.destroy();
            server.onExit().join();
            server = null;
        }
    }

    @Override
    public synchronized void crash() {
        if (server != null) {
            server.destroyForcibly();
            stop();
        }
    }

    @Override
    public synchronized void close() {
        stop();
        home.delete();
    }

    private Process run(String program, String... options) {
        List<String> command = new ArrayList<>(List.of(
                find(program)
                        .orElseThrow(() -> new IllegalStateException(program + " is not installed"))
                        .toString(),
                "--no-defaults",
                "--datadir=" + home.directory().resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=32M"));
        command.addAll(List.of(options));
        try {
            return new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<Path> find(String program) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH") + File.pathSeparator + "/usr/sbin")
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url(""), USER, "");
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private IllegalStateException failure(String what) {
        try {
            return new IllegalStateException(what + "\n" + Files.readString(log));
        } catch (IOException e) {
            return new IllegalStateException(what, e);
        }
    }

    private String url(String database) {
        return "jdbc:mariadb://127.0.0.1:" + home.port() + "/" + database;
    }
}
