package io.messagingfailure.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The figures of one fault run, or the sums of several. */
final class Tally {

    private static final String IN_FLIGHT = ".in-flight";
    private static final String IN_TRANSACTION = ".in-transaction";
    private static final String ROWS_LOST = ".rows-lost";

    private final Map<String, Long> figures = new TreeMap<>();

    void addFault(Fault fault, boolean inFlight, boolean inTransaction) {
        add(fault.name(), 1);
        add(fault + IN_FLIGHT, inFlight ? 1 : 0);
        add(fault + IN_TRANSACTION, inTransaction ? 1 : 0);
    }

    void addLostRows(Fault fault, long rows) {
        add(fault + ROWS_LOST, rows);
    }

    void add(Audit.Totals totals) {
        add("records", totals.records());
        add("applied", totals.applied());
        add("dead-letters", totals.deadLetters());
        add("repeated", totals.repeated());
        add("late", totals.late());
    }

    /** Adds what {@link #save} wrote. */
    void addSaved(Path file) throws IOException {
        for (String line : Files.readAllLines(file)) {
            int split = line.indexOf('=');
            add(line.substring(0, split), Long.parseLong(line.substring(split + 1)));
        }
    }

    /** The file is whole or absent. */
    void save(Path file) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        Files.write(draft, figures.entrySet().stream().map(Object::toString).toList());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** In Markdown. */
    String faultTable() {
        List<Fault> struck = Arrays.stream(Fault.values())
                .filter(each -> get(each.name()) > 0)
                .toList();
        return "| Fault | Count | Hit work in flight | Inside a transaction |\n|---|--:|--:|--:|\n"
                + struck.stream()
                        .map(each -> row("`" + each + "`", List.of(each)))
                        .collect(Collectors.joining())
                + row("All", struck);
    }

    /** In Markdown. */
    String recordTable() {
        return """
                | Records | Count |
                |---|--:|
                | Sent | %,d |
                | Applied once, in key order | %,d |
                | Dead letters, all of them poison | %,d |
                | Committed, lost by a `LOSSY_PROMOTION` and applied again, at least | %,d |
                | Lost by a `PROMOTION` | %,d |
                | With a repeated outside effect | %,d |
                | With a late outside effect from an evicted instance | %,d |
                """.formatted(
                        get("records"),
                        get("applied"),
                        get("dead-letters"),
                        get(Fault.LOSSY_PROMOTION + ROWS_LOST),
                        get(Fault.PROMOTION + ROWS_LOST),
                        get("repeated"),
                        get("late"));
    }

    private String row(String title, List<Fault> faults) {
        return "| %s | %d | %d | %d |\n"
                .formatted(title, sum(faults, ""), sum(faults, IN_FLIGHT), sum(faults, IN_TRANSACTION));
    }

    private long sum(List<Fault> faults, String suffix) {
        return faults.stream().mapToLong(each -> get(each + suffix)).sum();
    }

    private long get(String name) {
        return figures.getOrDefault(name, 0L);
    }

    private void add(String name, long amount) {
        figures.merge(name, amount, Long::sum);
    }
}
