package io.messagingfailure.internal.relay;

/**
 * A record whose transaction has committed.
 *
 * @param id rises in the order of inserting, which need not be the order of committing
 * @param sentAt tells it from a later row with its id, which a database that has lost commits gives out again
 * @param keyHash the same for rows that must keep their order
 */
public record OutboxRow(long id, long sentAt, long keyHash, OutgoingRecord record) {}
