package io.messagingfailure.faults;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The command line.
 *
 * @param results the file for a run's figures, or the directory for those of a campaign's runs
 */
record Options(
        String command,
        int records,
        int faults,
        boolean replicated,
        String protocol,
        String database,
        String inbox,
        int parallelism,
        String calls,
        boolean outbox,
        long seed,
        @Nullable Path results) {

    static final String USAGE = """
            Usage: tools/fault-runs/run faults|campaign|crash-loop|limits [OPTION]...
              --seed=NUMBER
            Not for campaign:
              --database=postgresql|mariadb|mysql-driver
            For faults and campaign:
              --faults=NUMBER
              --parallelism=1
              --results=PATH
            For faults only:
              --servers=single|replicated
              --records=20000
              --protocol=classic|consumer
              --calls=batches|single
              --inbox=on-failure|always  --outbox=off|on""";

    /** @throws IllegalArgumentException if an argument is wrong */
    static Options parse(String... args) {
        String command =
                oneOf("The command", args.length == 0 ? "" : args[0], "faults", "campaign", "crash-loop", "limits");
        Map<String, String> given = new HashMap<>();
        for (int i = 1; i < args.length; i++) {
            String[] parts = args[i].split("=", 2);
            given.put(
                    oneOf("An option of " + command, parts[0], optionsOf(command)), parts.length == 2 ? parts[1] : "");
        }
        boolean replicated = choice(given, "--servers", "single", "replicated").equals("replicated");
        int parallelism = (int) number(given, "--parallelism", 1, 1, 1_024);
        boolean outbox = choice(given, "--outbox", "off", "on").equals("on");
        int faults = command.equals("campaign")
                ? 500
                : Fault.kinds(replicated, parallelism, outbox).size();
        String results = given.getOrDefault("--results", "");
        return new Options(
                command,
                (int) number(given, "--records", 20_000, 1_000, 100_000_000),
                (int) number(given, "--faults", faults, 1, 100_000),
                replicated,
                choice(given, "--protocol", "classic", "consumer"),
                replicated
                        ? choice(given, "--database", "postgresql")
                        : choice(given, "--database", "postgresql", "mariadb", "mysql-driver"),
                choice(given, "--inbox", "on-failure", "always"),
                parallelism,
                choice(given, "--calls", "batches", "single"),
                outbox,
                number(given, "--seed", new Random().nextInt(1_000_000), 0, Integer.MAX_VALUE),
                results.isEmpty() ? null : Path.of(results));
    }

    private static String[] optionsOf(String command) {
        String names = switch (command) {
            case "faults" ->
                "--seed --database --faults --results --servers --records --protocol --inbox --parallelism --calls --outbox";
            case "campaign" -> "--seed --faults --results --parallelism";
            default -> "--seed --database";
        };
        return names.split(" ", -1);
    }

    /** The first choice is the default. */
    private static String choice(Map<String, String> given, String name, String... choices) {
        return oneOf(name, given.getOrDefault(name, choices[0]), choices);
    }

    private static String oneOf(String subject, String value, String... choices) {
        if (!List.of(choices).contains(value)) {
            throw new IllegalArgumentException(
                    subject + " must be one of " + List.of(choices) + ", not '" + value + "'");
        }
        return value;
    }

    private static long number(Map<String, String> given, String name, long fallback, long least, long most) {
        String text = given.getOrDefault(name, String.valueOf(fallback));
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw new IllegalArgumentException(
                    name + " must be a number from " + least + " to " + most + ", not '" + text + "'");
        }
        return Long.parseLong(text);
    }
}
