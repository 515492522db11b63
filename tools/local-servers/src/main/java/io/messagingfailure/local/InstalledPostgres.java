package io.messagingfailure.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The PostgreSQL that {@code pg_config} belongs to, on loopback and with its default settings. It is for measuring and
 * for replication: the embedded server is compiled for size, so its speed is not typical, and it has no tools.
 */
public final class InstalledPostgres implements AutoCloseable {

    private static final String USER = "postgres";

    private final Path programs = Path.of(run(List.of("pg_config", "--bindir")).strip());
    private final ServerHome home = ServerHome.create("installed-postgres");
    private int databases;

    private InstalledPostgres() {}

    public static InstalledPostgres start() {
        return start("");
    }

    /** @param settings options of the server, such as {@code -c fsync=off} */
    static InstalledPostgres start(String settings) {
        return new InstalledPostgres().launch(settings, "initdb", "--auth=trust", "--encoding=UTF8");
    }

    /** Copies the server that answers on {@code port}, and starts the copy as its replica. */
    static InstalledPostgres startReplicaOf(int port, String settings) {
        return new InstalledPostgres()
                .launch(
                        settings,
                        "pg_basebackup",
                        "--host=127.0.0.1",
                        "--port=" + port,
                        "--checkpoint=fast",
                        "--no-manifest",
                        "--write-recovery-conf");
    }

    private synchronized InstalledPostgres launch(String settings, String creator, String... arguments) {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        List<String> all = new ArrayList<>(List.of("--username=" + USER, "--no-sync"));
        all.addAll(List.of(arguments));
        control(creator, all.toArray(String[]::new));
        control(
                "pg_ctl",
                "start",
                "--log=" + home.directory().resolve("server.log"),
                "--options=-h 127.0.0.1 -k '' -p " + home.port() + " " + settings);
        return this;
    }

    int port() {
        return home.port();
    }

    /** Makes this replica take writes. */
    synchronized void promote() {
        control("pg_ctl", "promote");
    }

    /** Runs each statement in a transaction of its own, and returns what they print. */
    String execute(String... statements) {
        List<String> command = new ArrayList<>(List.of(program("psql"), "--no-psqlrc", "--tuples-only"));
        command.addAll(List.of("--set=ON_ERROR_STOP=1", "--host=127.0.0.1", "--port=" + port(), "--username=" + USER));
        for (String statement : statements) {
            command.add("--command=" + statement);
        }
        return run(command).strip();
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
        execute("create database " + name);
        return new LocalDatabase("jdbc:postgresql://127.0.0.1:" + home.port() + "/" + name, USER, "");
    }

    /** Ends the server at once, with no checkpoint, and deletes its data. */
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
