package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.MessageId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Messages that a lane works through together, over as many calls as their failures take. */
final class Batch {

    enum Purpose {
        WORK,
        /** The outage guard tries one message, at no cost to it. */
        PROBE,
        /** The outage guard tries one message, and dead-letters it if it still fails. */
        RELEASE
    }

    final Purpose purpose;

    /** Whether its messages are decoded and called singly, each with its start and return recorded. */
    final boolean careful;

    final Isolation isolation = new Isolation();

    /** The ids, among those of its messages, that are known to have been handled. */
    final Set<MessageId> seenIds = new HashSet<>();

    /** Not yet settled, in an order that respects that of each key. */
    List<Message> open;

    boolean prepared;

    long notBefore;

    Batch(List<Message> messages, Purpose purpose, boolean careful) {
        this.open = messages;
        this.purpose = purpose;
        this.careful = careful;
    }
}
