package io.messagingfailure.internal.kafka.claim;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What claiming needs to know of a handler.
 *
 * @param brokers for the commands that an operator is told to run
 * @param topicPattern null if the handler names its topics
 * @param trustKafka whether to start from Kafka's offset when its stamp is from another database
 */
public record ClaimSettings(
        String group, String brokers, @Nullable Pattern topicPattern, Reset reset, boolean trustKafka) {

    /** What {@code auto.offset.reset} asks for. */
    public enum Reset {
        EARLIEST,
        /** {@code latest} or {@code by_duration}. */
        LATER,
        NONE
    }

    /** Whether a group that reads one of the topics is no newcomer to the other. */
    boolean belongTogether(String topic, String other) {
        return topic.equals(other)
                || (topicPattern != null && topicPattern.matcher(other).matches());
    }

    /** @param topics each a topic's name, or that and a list of partitions as {@code orders:0,2} */
    String resetCommand(Iterable<String> topics, String choice) {
        return "kafka-consumer-groups.sh --bootstrap-server " + brokers + " --group " + quoted(group) + " --topic "
                + String.join(" --topic ", topics) + " --reset-offsets " + choice + " --execute";
    }

    private static String quoted(String word) {
        return word.matches("[\\w.:/@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
