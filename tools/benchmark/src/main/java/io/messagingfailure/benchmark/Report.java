package io.messagingfailure.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Medians and ranges over the rounds, as Markdown tables and as a chart. */
final class Report {

    private static final List<List<String>> BARS = List.of(
            List.of("plain", "No failures: spring-kafka"),
            List.of("starter", "No failures: starter"),
            List.of("peer-topic", "1% named poison: spring-kafka, topic"),
            List.of("peer-jdbc", "1% named poison: spring-kafka, JDBC"),
            List.of("named", "1% named poison: starter"),
            List.of("opaque", "0.1% opaque poison: starter"),
            List.of("opaque-late", "The same, thrown after the insert: starter"),
            List.of("retry", "1% retried, named: starter"),
            List.of("retry-opaque", "1% retried, opaque: starter"),
            List.of("dedup", "Deduplication: starter"),
            List.of("always", "Inbox always: starter"),
            List.of("replay", "Replay: starter"));

    private final Map<String, List<Progress.Result>> results = new LinkedHashMap<>();
    private final Map<String, String> units = new HashMap<>();
    private final Map<String, Double> mostStolen = new HashMap<>();

    void add(Workload workload, Progress.Result result, double stolenPercent) {
        mostStolen.merge(workload.name(), stolenPercent, Math::max);
        results.computeIfAbsent(workload.name(), name -> new ArrayList<>()).add(result);
        units.put(workload.name(), workload.unit());
    }

    String tables() {
        StringBuilder text = new StringBuilder(
                "| Workload | Median | Range | Statements | Round trips | Most stolen |\n|---|--:|--:|--:|--:|--:|\n");
        results.forEach((name, rounds) -> {
            double[] values = values(name);
            text.append(String.format(
                    Locale.ROOT,
                    "| `%s` | %s %s | %s | %s | %s | %.0f%% |%n",
                    name,
                    number(median(values)),
                    units.get(name),
                    range(values),
                    number(median(rounds.stream()
                            .mapToDouble(Progress.Result::statements)
                            .toArray())),
                    number(median(rounds.stream()
                            .mapToDouble(Progress.Result::roundTrips)
                            .toArray())),
                    mostStolen.get(name)));
        });
        text.append("\n| Work | Ratio of | Median | Range | Target | |\n|---|---|--:|--:|--:|---|\n");
        for (Comparison row : Comparison.ALL) {
            if (results.containsKey(row.workload()) && results.containsKey(row.baseline())) {
                text.append(line(row));
            }
        }
        return text.toString();
    }

    /** Each round gives one ratio, so that a slow minute of the machine touches both sides. */
    private String line(Comparison row) {
        double[] own = values(row.workload());
        double[] baseline = values(row.baseline());
        double[] ratios = IntStream.range(0, Math.min(own.length, baseline.length))
                .mapToDouble(i -> own[i] / baseline[i])
                .toArray();
        double ratio = median(ratios);
        boolean met = row.atMost() ? ratio <= row.target() : ratio >= row.target();
        boolean hasTarget = !Double.isNaN(row.target());
        return String.format(
                Locale.ROOT,
                "| %s | `%s` / `%s` | %s | %s | %s | %s |%n",
                row.title(),
                row.workload(),
                row.baseline(),
                number(ratio),
                range(ratios),
                hasTarget ? (row.atMost() ? "≤ " : "≥ ") + number(row.target()) : "",
                !hasTarget ? "" : met ? "met" : "**missed**");
    }

    String chart() {
        List<List<String>> bars =
                BARS.stream().filter(bar -> results.containsKey(bar.get(0))).toList();
        double most = bars.stream()
                .mapToDouble(bar -> median(values(bar.get(0))))
                .max()
                .orElse(1);
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="12" y="22" font-weight="bold">Records a second, median</text>
                """.formatted(44 + 26 * bars.size()));
        for (int i = 0; i < bars.size(); i++) {
            double value = median(values(bars.get(i).get(0)));
            long width = Math.round(400 * value / most);
            int y = 36 + 26 * i;
            String label = bars.get(i).get(1);
            svg.append("""
                    <text x="272" y="%d" text-anchor="end">%s</text><rect x="280" y="%d" width="%d" height="20" fill="%s"/><text x="%d" y="%d">%s</text>
                    """.formatted(
                            y + 15,
                            label,
                            y,
                            width,
                            label.contains("spring-kafka") ? "#9aa3ad" : "#2563b0",
                            286 + width,
                            y + 15,
                            number(value)));
        }
        return svg.append("</svg>\n").toString();
    }

    private double[] values(String name) {
        return requireNonNull(results.get(name)).stream()
                .mapToDouble(Progress.Result::value)
                .toArray();
    }

    private static double median(double[] values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }

    private static String range(double[] values) {
        var summary = Arrays.stream(values).summaryStatistics();
        return values.length == 1 ? "" : number(summary.getMin()) + " to " + number(summary.getMax());
    }

    static String number(double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, value >= 100 ? "%,.0f" : "%.2f", value);
    }
}
