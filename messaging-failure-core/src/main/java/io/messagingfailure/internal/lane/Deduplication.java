package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The step that drops a message whose id was handled before.  */
final class Deduplication {

    private Deduplication() {}

    /** Adds to {@code seen} those of the messages' ids that the store remembers. */
    static void lookUp(List<Message> messages, Store store, Set<MessageId> seen) {
        Set<MessageId> ids = new HashSet<>();
        messages.forEach(message -> addIds(message, ids));
        if (!ids.isEmpty()) {
            seen.addAll(store.seen(ids));
        }
    }

    static boolean isSeen(Message message, Set<MessageId> ids) {
        return !ids.isEmpty() && ids.contains(message.messageId());
    }

    /** Adds the message's id, and those of the messages that it superseded. */
    static void addIds(Message message, Set<MessageId> ids) {
        MessageId id = message.messageId();
        if (id != null) {
            ids.add(id);
        }
        for (int i = 0; i < message.superseded.size(); i++) {
            addIds(message.superseded.get(i), ids);
        }
    }
}
