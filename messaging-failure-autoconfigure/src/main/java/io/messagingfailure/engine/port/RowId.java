package io.messagingfailure.engine.port;

/** Identifies an inbox row within a consumer group. */
public record RowId(Partition partition, long seq) {}
