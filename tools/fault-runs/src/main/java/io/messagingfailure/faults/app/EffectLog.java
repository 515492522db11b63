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
 * the effects of one call, the start or end of a call, or a note of the run that the instance is being evicted, is back
 * or is dead.
 */
public record EffectLog(Path file) {

    private static final String EFFECTS = "did";
    private static final String CALL = "call";
    private static final String CALL_END = "end";
    private static final String DEAD = "dead";
    private static final String AWAY = "away";
    private static final String BACK = "back";

    /** A line without this was cut short by a kill. */
    private static final String END = " .";

    /** Few enough for a line to be one write, so that the lines of two processes do not mix. */
    private static final int IDS_PER_LINE = 500;

    /** Takes what happened. An instance counts as evicted from the note that it is away until it is back. */
    public interface Reader {

        void effect(String instance, boolean evicted, int id);

        /** A call has begun, with this among its records. */
        default void called(String instance, boolean evicted, long call, int id) {}

        default void ended(String instance, long call) {}

        default void evicted(String instance) {}

        default void died(String instance) {}
    }

    public void add(String instance, List<Integer> ids) {
        append(instance, EFFECTS, ids);
    }

    /** A call begins. No other running call of the instance has its number. */
    public void noteCall(String instance, long call, List<Integer> ids) {
        append(instance, CALL + " " + call, ids);
    }

    public void noteEnd(String instance, long call) {
        append(instance, CALL_END + " " + call);
    }

    public void noteDead(String instance) {
        append(instance, DEAD);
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
                List<String> numbers = words.subList(2, words.size() - 1);
                boolean away = evicted.contains(instance);
                switch (words.get(1)) {
                    case EFFECTS -> numbers.forEach(id -> reader.effect(instance, away, Integer.parseInt(id)));
                    case CALL ->
                        numbers.stream()
                                .skip(1)
                                .forEach(id -> reader.called(
                                        instance, away, Long.parseLong(numbers.get(0)), Integer.parseInt(id)));
                    case CALL_END -> reader.ended(instance, Long.parseLong(numbers.get(0)));
                    case DEAD -> reader.died(instance);
                    case AWAY -> {
                        evicted.add(instance);
                        reader.evicted(instance);
                    }
                    case BACK -> evicted.remove(instance);
                    default -> throw new IllegalStateException("Cannot read the line '" + line + "' of " + file);
                }
            });
        }
    }

    private void append(String instance, String start, List<Integer> ids) {
        for (int from = 0; from < ids.size(); from += IDS_PER_LINE) {
            List<Integer> part = ids.subList(from, Math.min(ids.size(), from + IDS_PER_LINE));
            append(instance, part.stream().map(String::valueOf).collect(Collectors.joining(" ", start + " ", "")));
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
