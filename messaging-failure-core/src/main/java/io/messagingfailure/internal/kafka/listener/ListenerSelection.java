package io.messagingfailure.internal.kafka.listener;

import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import java.util.List;
import org.springframework.util.PatternMatchUtils;

/** Which listeners to adopt. Each entry is a listener's name, in which {@code *} stands for any text. */
public record ListenerSelection(List<String> adopt, List<String> exclude) {

    public ListenerSelection {
        adopt = entries(adopt);
        exclude = entries(exclude);
    }

    private static List<String> entries(List<String> given) {
        return given.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    boolean includes(String name) {
        return matches(adopt, name) && !matches(exclude, name);
    }

    private static boolean matches(List<String> entries, String name) {
        return entries.stream().anyMatch(entry -> PatternMatchUtils.simpleMatch(entry, name));
    }

    /** A misspelt name would leave a listener as it was, or adopt one that was to stay. */
    void checkAgainst(List<String> names) {
        check("adopt", adopt, names);
        check("exclude", exclude, names);
    }

    private static void check(String property, List<String> entries, List<String> names) {
        for (String entry : entries) {
            if (!entry.contains("*") && !names.contains(entry)) {
                throw new InvalidHandlerException(
                        "messaging.listeners.%s has '%s', but the listeners are %s.".formatted(property, entry, names),
                        "Correct the name, or remove it. A listener with no id is named <bean>-<method>.");
            }
        }
    }
}
