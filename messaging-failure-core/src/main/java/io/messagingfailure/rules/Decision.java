package io.messagingfailure.rules;

import java.time.Duration;

/** What to do next about a failure. */
public sealed interface Decision {

    /** Wait or stop, and blame no message. */
    Decision BYPASS = new Bypass();

    /** Keep the message as a dead letter. */
    Decision DEAD_LETTER = new DeadLetter();

    /** Drop the message. */
    Decision DISCARD = new Discard();

    /** See {@link #BYPASS}. */
    record Bypass() implements Decision {}

    /**
     * Run the whole batch again.
     *
     * @param delay how long the lane waits first
     */
    record Retry(Duration delay) implements Decision {}

    /**
     * Run the message again from the inbox.
     *
     * @param delay how long the message waits first
     */
    record ScheduleRetry(Duration delay) implements Decision {}

    /** See {@link #DEAD_LETTER}. */
    record DeadLetter() implements Decision {}

    /** See {@link #DISCARD}. */
    record Discard() implements Decision {}
}
