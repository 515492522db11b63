package io.messagingfailure.faults.app;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The handlers' effects outside their transactions: a file to which every process appends. A line has an instance and
 * the records of one call, or a note of the run that the instance is being evicted or is back.
 */
public record EffectLog(Path file) {

    private static final String AWAY = "away";
    private static final String BACK = "back";

    /** A line without this was cut short by a kill. */
    private static final String END = " .";

    /** Few enough for a line to be one write, so that the lines of two processes do not mix. */
    private static final int IDS_PER_LINE = 500;

    /** Takes one record's effect. */
    public interface Reader {
        void effect(String instance, boolean evicted, int id);
    }

    public void add(String instance, List<Integer> ids) {
        for (int from = 0; from < ids.size(); from += IDS_PER_LINE) {
            List<Integer> part = ids.subList(from, Math.min(ids.size(), from + IDS_PER_LINE));
            append(instance, part.stream().map(String::valueOf).collect(Collectors.joining(" ")));
        }
    }

    public void noteAway(String instance) {
        append(instance, AWAY);
    }

    public void noteBack(String instance) {
        append(instance, BACK);
    }

    /** Gives the effects in the order in which they happened. */
    public void read(Reader reader) throws IOException {
        Set<String> evicted = new HashSet<>();
        try (Stream<String> lines = Files.lines(file)) {
            lines.filter(line -> line.endsWith(END)).forEachOrdered(line -> {
                List<String> words = List.of(line.split(" ", -1));
                String instance = words.get(0);
                for (String word : words.subList(1, words.size() - 1)) {
                    switch (word) {
                        case AWAY -> evicted.add(instance);
                        case BACK -> evicted.remove(instance);
                        default -> reader.effect(instance, evicted.contains(instance), Integer.parseInt(word));
                    }
                }
            });
        }
    }

    private void append(String instance, String words) {
        try {
            Files.writeString(file, "\n" + instance + " " + words + END, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
