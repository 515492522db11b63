package io.messagingfailure.internal.relay;

import java.util.List;

/** Hears what this instance's relay does and finds. Several threads call it. */
public interface RelayListener {

    default void published(String topic, int records) {}

    default void failed(String topic, SendError error) {}

    /** A topic that is not in the list has no records. */
    default void counted(List<TopicBacklog> topics) {}
}
