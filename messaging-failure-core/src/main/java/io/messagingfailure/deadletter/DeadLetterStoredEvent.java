package io.messagingfailure.deadletter;

/**
 * The application event for a dead letter whose row has committed, also after a replay that failed. It is published on
 * the lane's thread, outside any transaction, and at most once: a crash just after the commit loses the event.
 */
public record DeadLetterStoredEvent(DeadLetter deadLetter) {}
