package io.messagingfailure.kafka.claim;

import io.messagingfailure.engine.port.Partition;
import io.messagingfailure.engine.port.Positions;
import io.messagingfailure.engine.port.StopException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Decides where a claim starts, from the position row and what Kafka knows. */
final class StartingPoint {

    private static final Log log = LogFactory.getLog(StartingPoint.class);

    private final String group;
    private final boolean trustKafka;

    /** @param trustKafka whether a stamp from another database is expected, as with one that lives in memory */
    StartingPoint(String group, boolean trustKafka) {
        this.group = group;
        this.trustKafka = trustKafka;
    }

    /** Where a partition with no row starts. */
    long withoutRow(Partition partition, GroupMember.Facts kafka) {
        GroupMember.Offset committed = kafka.committed();
        if (committed != null && Stamp.of(group, partition, committed) != null) {
            return foreign(partition, committed);
        }
        return committed == null ? kafka.resetOffset() : committed.offset();
    }

    long of(Assignment assignment, Positions.Row row, GroupMember.Facts kafka) {
        Partition partition = assignment.partition();
        long start = Math.min(choose(assignment, row, kafka), assignment.wentBackTo);
        if (start < kafka.logStart()) {
            log.error(
                    "Group '" + group + "' is at offset " + start + " of " + partition + ", but the log now starts at "
                            + kafka.logStart() + ". Kafka deleted the records between before they were read");
            return kafka.logStart();
        }
        if (start > kafka.logEnd()) {
            log.error("Group '" + group + "' is at offset " + start + " of " + partition + ", but the log ends at "
                    + kafka.logEnd() + ". If it was truncated, auto.offset.reset decides where reading goes on");
        }
        return start;
    }

    private long choose(Assignment assignment, Positions.Row row, GroupMember.Facts kafka) {
        GroupMember.Offset committed = kafka.committed();
        Stamp stamp = committed == null ? null : Stamp.of(group, assignment.partition(), committed);
        if (differ(row.topicId(), kafka.topicId())) {
            log.warn("The topic of " + assignment.partition() + " was created again, so group '" + group
                    + "' leaves its position in the old log");
            // A consumer that was running meanwhile may have committed an offset of the old log to the new.
            if (differ(assignment.topicId, kafka.topicId()) || new Stamp(row.token()).equals(stamp)) {
                return kafka.logStart();
            }
            return committed == null ? kafka.resetOffset() : committed.offset();
        }
        if (committed == null) {
            return row.position().offset();
        }
        if (stamp == null) {
            return committed.offset();
        }
        return stamp.token().equals(row.token()) ? row.position().offset() : foreign(assignment.partition(), committed);
    }

    private long foreign(Partition partition, GroupMember.Offset committed) {
        if (trustKafka) {
            return committed.offset();
        }
        throw new StopException(
                "The offset of group '" + group + "' for " + partition
                        + " was committed with another database, or this one was wiped; that database holds its inbox and dead letters."
                        + " Point the application at it. To go on with this one, stop the group's consumers, run"
                        + " kafka-consumer-groups.sh --bootstrap-server <brokers> --group " + group + " --topic "
                        + partition.topic()
                        + " --reset-offsets --to-current --execute (or --to-earliest to read everything again), and restart or resume the handler",
                false);
    }

    private static boolean differ(@Nullable String known, @Nullable String now) {
        return known != null && now != null && !known.equals(now);
    }
}
