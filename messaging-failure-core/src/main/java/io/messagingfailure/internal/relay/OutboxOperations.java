package io.messagingfailure.internal.relay;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import java.time.Instant;
import java.util.List;

/** What operators can see of this application's outbox, and do to it. Every method may throw {@link OperationException}. */
public interface OutboxOperations {

    /** A record that Kafka has refused for good, without its content. */
    record Refusal(long id, String topic, long size, Instant sentAt, SendError error) {}

    /** A refused record with its content, and how many others of its key wait behind it. */
    record Detail(Refusal refusal, OutgoingRecord record, long behind) {}

    /** Records to act on. */
    sealed interface Choice {

        /** One refused record. */
        record One(long id) implements Choice {}

        /** The refused records of a topic. */
        record Refused(String topic) implements Choice {}

        /** Every record of a topic, such as one that will never exist. */
        record All(String topic) implements Choice {}
    }

    /** The id of an action in the audit trail, and how many records it changed. */
    record Result(long actionId, long count) {}

    String name();

    List<TopicBacklog> topics();

    Page<Refusal> refused(long afterId, int size);

    Detail show(long id);

    Result retry(Choice choice, String actor);

    Result discard(Choice choice, String actor);
}
