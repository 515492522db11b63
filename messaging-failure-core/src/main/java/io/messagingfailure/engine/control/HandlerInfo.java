package io.messagingfailure.engine.control;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a handler reads.
 *
 * @param topics empty if there is a pattern
 * @param replaysOvertaken whether it has {@code replay-overtaken}
 */
public record HandlerInfo(
        String name,
        String group,
        List<String> topics,
        @Nullable Pattern topicPattern,
        boolean replaysOvertaken) {

    public boolean reads(String topic) {
        return topicPattern != null ? topicPattern.matcher(topic).matches() : topics.contains(topic);
    }
}
