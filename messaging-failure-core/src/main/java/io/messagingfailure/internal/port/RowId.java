package io.messagingfailure.internal.port;

/** Identifies an inbox row within a consumer group. */
public record RowId(Partition partition, long seq) {}
