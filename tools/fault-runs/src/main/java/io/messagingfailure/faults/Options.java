package io.messagingfailure.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The command line. */
record Options(String command, int records, int faults, String protocol, String database, String inbox, long seed) {

    static final String USAGE = """
            Usage: fault-runs/run faults|crash-loop|limits [OPTION]...
              --database=postgresql|mariadb|mysql-driver
              --seed=NUMBER
            For faults only:
              --records=20000
              --faults=5
              --protocol=classic|consumer
              --inbox=on-failure|always""";

    /** @throws IllegalArgumentException if an argument is wrong */
    static Options parse(String... args) {
        String command = oneOf("The command", args.length == 0 ? "" : args[0], "faults", "crash-loop", "limits");
        Map<String, String> given = new HashMap<>();
        for (int i = 1; i < args.length; i++) {
            String[] parts = args[i].split("=", 2);
            String name = command.equals("faults")
                    ? oneOf(
                            "An option",
                            parts[0],
                            "--database",
                            "--seed",
                            "--records",
                            "--faults",
                            "--protocol",
                            "--inbox")
                    : oneOf("An option of " + command, parts[0], "--database", "--seed");
            given.put(name, parts.length == 2 ? parts[1] : "");
        }
        return new Options(
                command,
                (int) number(given, "--records", 20_000, 100, 100_000_000),
                (int) number(given, "--faults", 5, 1, 100_000),
                choice(given, "--protocol", "classic", "consumer"),
                choice(given, "--database", "postgresql", "mariadb", "mysql-driver"),
                choice(given, "--inbox", "on-failure", "always"),
                number(given, "--seed", new Random().nextInt(1_000_000), 0, Integer.MAX_VALUE));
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
