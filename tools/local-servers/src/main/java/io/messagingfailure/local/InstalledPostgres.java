package io.messagingfailure.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The PostgreSQL that {@code pg_config} belongs to, on loopback and with its default settings. It is for measuring:
 * the embedded server is compiled for size, so its speed is not typical.
 */
public final class InstalledPostgres implements AutoCloseable {

    private static final String USER = "postgres";

    private final Path programs = Path.of(run(List.of("pg_config", "--bindir")).strip());
    private final ServerHome home = ServerHome.create("installed-postgres");
    private int databases;

    private InstalledPostgres() {}

    public static InstalledPostgres start() {
        InstalledPostgres postgres = new InstalledPostgres();
        Runtime.getRuntime().addShutdownHook(new Thread(postgres::close));
        postgres.control("initdb", "--auth=trust", "--username=" + USER, "--encoding=UTF8");
        postgres.control(
                "pg_ctl",
                "start",
                "--log=" + postgres.home.directory().resolve("server.log"),
                "--options=-h 127.0.0.1 -k '' -p " + postgres.home.port());
        return postgres;
    }

    public long pid() {
        try {
            return Long.parseLong(Files.readAllLines(pidFile()).get(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public synchronized LocalDatabase createDatabase() {
        String name = "db" + ++databases;
        run(List.of(program("createdb"), "--host=127.0.0.1", "--port=" + home.port(), "--username=" + USER, name));
        return new LocalDatabase("jdbc:postgresql://127.0.0.1:" + home.port() + "/" + name, USER, "");
    }

    @Override
    public synchronized void close() {
        if (Files.exists(pidFile())) {
            control("pg_ctl", "stop", "--mode=immediate");
        }
        home.delete();
    }

    private Path pidFile() {
        return home.directory().resolve("postmaster.pid");
    }

    /** PostgreSQL refuses to run as root, so root runs it in a user namespace. */
    private void control(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) {
            command.addAll(List.of("unshare", "--user"));
        }
        command.addAll(List.of(program(name), "--pgdata=" + home.directory()));
        command.addAll(List.of(arguments));
        run(command);
    }

    private String program(String name) {
        return programs.resolve(name).toString();
    }

    private static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + command.get(0) + ". Is PostgreSQL's server installed?", e);
        }
    }
}
