package io.messagingfailure.internal.kafka.publish;

/** A record names a partition that its topic does not have. */
final class NoSuchPartitionException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    NoSuchPartitionException(String topic, int partition, int partitions) {
        super("The record is for partition " + partition + " of the topic " + topic + ", whose last partition is "
                + (partitions - 1) + ".");
    }
}
