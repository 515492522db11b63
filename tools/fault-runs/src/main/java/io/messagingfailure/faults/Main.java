package io.messagingfailure.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.slf4j.LoggerFactory;

/** Starts one run. The exit status is 0 if it passed, 1 if it failed and 2 if the command line is wrong. */
public final class Main {

    private Main() {}

    public static void main(String[] args) throws IOException {
        Options options;
        try {
            options = Options.parse(args);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        if (options.command().equals("campaign")) {
            System.exit(Campaign.passes(options) ? 0 : 1);
        }
        Path runs = Files.createDirectories(Application.JAR.resolveSibling("runs"));
        Path directory = Files.createTempDirectory(runs, options.command() + "-");
        System.setProperty("run.directory", directory.toString());
        System.setProperty("logback.configurationFile", "logback-servers.xml");
        // Logging must be set up before two servers start side by side.
        LoggerFactory.getLogger(Main.class).warn("{}", options);
        Progress.say(
                "%s on %s%s with --seed=%d",
                options.command(), options.replicated() ? "replicated " : "", options.database(), options.seed());
        System.exit(passes(options, directory) ? 0 : 1);
    }

    @SuppressWarnings("CatchAndPrintStackTrace")
    private static boolean passes(Options options, Path directory) {
        try {
            Servers servers = Servers.start(options, directory);
            ClassArchive.ensure(servers);
            switch (options.command()) {
                case "faults" -> FaultRun.run(servers, options);
                case "crash-loop" -> CrashLoopRun.run(servers, new Random(options.seed()));
                default -> LimitsRun.run(servers, options.seed());
            }
            Progress.say("PASSED");
            return true;
        } catch (RunFailedException e) {
            Progress.say("%s", String.valueOf(e.getMessage()));
        } catch (IOException | RuntimeException | Error e) {
            e.printStackTrace();
        }
        Progress.say("FAILED with --seed=%d. The logs are in %s", options.seed(), directory);
        return false;
    }
}
