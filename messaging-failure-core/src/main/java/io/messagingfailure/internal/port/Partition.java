package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;

/** A partition of a topic. Its order is the order in which positions are locked. */
public record Partition(String topic, int number) implements Comparable<Partition> {

    public static Partition of(Envelope envelope) {
        return new Partition(envelope.topic(), envelope.partition());
    }

    @Override
    public int compareTo(Partition other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(number, other.number);
    }

    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
