package io.messagingfailure.internal.batch;

import io.messagingfailure.rules.Rule;
import java.util.List;
import java.util.Map;

/** What came of a call, or of decoding a record. {@link Batch#apply} acts on it. */
public sealed interface Judgement {

    /** The handler returned. */
    record Handled(int messages) implements Judgement {}

    /** Nobody is to blame. The batch stays as it is, and the lane waits. */
    record Bypass(Rule rule, int messages) implements Judgement {}

    /** The failure looks like a lost connection, so {@code otherwise} holds only if the store still answers. */
    record UnlessStoreIsDown(Throwable failure, Judgement otherwise) implements Judgement {}

    /**
     * The messages run again in place.
     *
     * @param rules for each message, the description of the rule that says so
     */
    record Repeat(Map<Message, String> rules, long notBefore) implements Judgement {}

    /**
     * One of several messages is at fault, so they run again in smaller calls.
     *
     * @param attemptsBeforeProbing 0 to bisect, or how often the whole batch runs before its messages run singly
     */
    record Narrow(int messages, int attemptsBeforeProbing) implements Judgement {}

    /** A message failed in a call of its own. */
    record FailedAlone(Message message, Verdict verdict) implements Judgement {}

    /**
     * The handler named the messages that failed.
     *
     * @param acknowledged those that it says are done, in the order of the call
     * @param unclear whether "the others" included a later message of a failed key, which is not acknowledged
     */
    record Named(Map<Message, Verdict> verdicts, Repeat repeat, List<Message> acknowledged, boolean unclear)
            implements Judgement {}

    /** A record gave no item. */
    record Undecoded(Message message, Verdict verdict) implements Judgement {}

    /** Verdicts that needed no call. */
    record Decided(Map<Message, Verdict> verdicts) implements Judgement {}
}
