package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.StopException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides where a claim starts, from the position row and what Kafka knows. It changes nothing. */
record StartingPoint(ClaimSettings settings, Assignment assignment, Positions.Row row, GroupMember.Facts kafka) {

    sealed interface Start {}

    /** The offset may be below the start of the log, if Kafka has deleted records that were never read. */
    record Certain(long offset) implements Start {}

    /** Nobody can tell which records have been handled. */
    record Doubtful(long proposal, String why) implements Start {}

    /** How the log that Kafka serves relates to the one that a position is of. */
    enum Change {
        NONE,
        /** The same cluster has a new topic of that name, so none of its records has been read. */
        CREATED_AGAIN,
        /** It is, or may be, another cluster, which may hold copies of records that have been handled. */
        MOVED;

        static Change between(LogHistory logs, LogId now) {
            if (!logs.current().differsFrom(now)) {
                return logs.vanished() ? MOVED : NONE;
            }
            // A deleted topic never returns, so a log that does is on a second cluster with the same id.
            return Objects.equals(logs.current().cluster(), now.cluster()) && logs.leftAt(now) == null
                    ? CREATED_AGAIN
                    : MOVED;
        }
    }

    Change change() {
        return Change.between(row.logs(), kafka.log());
    }

    /** @throws StopException if the offset was committed with another database */
    Start decide() {
        Start start = withinLog(choose());
        GroupMember.Offset committed = kafka.committed();
        if (committed == null || !hasOwnStamp() || !Stamp.Note.UNDECIDED.isOn(committed)) {
            return start;
        }
        return new Doubtful(
                committed.offset(),
                start instanceof Doubtful doubt
                        ? doubt.why()
                        : "the position is " + position() + ", which did not fit the log at an earlier start");
    }

    private Start choose() {
        GroupMember.Offset committed = kafka.committed();
        Change change = change();
        if (change == Change.CREATED_AGAIN) {
            return afterCreation();
        }
        if (committed != null && stamp() != null && !hasOwnStamp()) {
            return new Certain(foreign(settings, assignment.partition(), committed));
        }
        if (change == Change.MOVED) {
            return afterMove();
        }
        if (committed != null && stamp() == null) {
            return new Certain(committed.offset());
        }
        if (assignment.wentBackTo < position()) {
            return new Doubtful(
                    assignment.wentBackTo,
                    "the position is " + position() + ", but the log went back to " + assignment.wentBackTo);
        }
        return committed == null && row.logs().doubts(kafka.log())
                ? new Doubtful(kafka.logStart(), "the position is " + position() + ", which did not fit the log before")
                : new Certain(firstUnread());
    }

    /**
     * A consumer that was running meanwhile may have committed an offset of the old log to the new. But the same offset
     * is found on a mirror whose cluster has the id of its source, and only records that came just now rule that out.
     */
    private Start afterCreation() {
        GroupMember.Offset committed = kafka.committed();
        if (committed == null || assignment.wasClaimedOnAnotherLogThan(kafka.log())) {
            return new Certain(kafka.logStart());
        }
        if (!hasOwnStamp()) {
            return new Certain(committed.offset());
        }
        if (Math.min(committed.offset(), kafka.newFrom()) <= kafka.logStart()) {
            return new Certain(kafka.logStart());
        }
        return new Doubtful(
                Math.min(committed.offset(), kafka.logEnd()),
                "the topic has another id but the group's offset of the old one, so the records here may be copies");
    }

    /**
     * A copied offset looks like one that an operator has set, but may lag behind the position. So only an offset that
     * was set after the operator was asked counts as the answer.
     */
    private Start afterMove() {
        GroupMember.Offset committed = kafka.committed();
        boolean asked = row.logs().doubts(kafka.log());
        if (asked && committed != null && !Stamp.isAny(committed)) {
            return new Certain(committed.offset());
        }
        Long leftAt = row.logs().current().differsFrom(kafka.log())
                ? row.logs().leftAt(kafka.log())
                : Long.valueOf(position());
        long unread = leftAt == null ? kafka.logStart() : leftAt;
        long proposal = committed == null || (leftAt != null && hasOwnStamp()) ? unread : committed.offset();
        if (!asked && proposal == unread && kafka.newFrom() == Math.max(unread, kafka.logStart())) {
            return new Certain(unread);
        }
        return new Doubtful(
                Math.max(proposal, kafka.logStart()),
                leftAt == null
                        ? "it was read on another cluster, or in a topic with another id, where the position was "
                                + position() + ", and the records here may be copies"
                        : "it was read here up to " + leftAt
                                + " and then on another cluster, and the later records here may be copies");
    }

    private Start withinLog(Start start) {
        if (start instanceof Certain certain) {
            if (certain.offset() > kafka.logEnd()) {
                return new Doubtful(
                        kafka.logEnd(),
                        "the position is " + certain.offset() + ", but the log ends at " + kafka.logEnd());
            }
            if (certain.offset() < kafka.logStart() && settings.reset() == ClaimSettings.Reset.NONE) {
                return new Doubtful(
                        kafka.logStart(),
                        "the position is " + certain.offset()
                                + ", but Kafka has deleted records after it, and auto.offset.reset is none");
            }
        }
        return start;
    }

    /** The epoch by which Kafka can check that the log still has what was read below {@code start}, if one is known. */
    @Nullable
    Integer epochBefore(long start) {
        GroupMember.Offset committed = kafka.committed();
        boolean checkedAlready = assignment.wentBackTo != Long.MAX_VALUE;
        return committed != null
                        && change() == Change.NONE
                        && hasOwnStamp()
                        && start <= committed.offset()
                        && !checkedAlready
                ? Stamp.epochOf(committed)
                : null;
    }

    /** Whether {@code start} passes over records that another consumer of the group, such as a listener, may have handled. */
    boolean skipsRecords(long start) {
        return change() == Change.NONE && start > firstUnread();
    }

    /** The position, or past it as far as Kafka has deleted offsets that are known to have held no message. */
    private long firstUnread() {
        GroupMember.Offset committed = kafka.committed();
        return committed != null
                        && hasOwnStamp()
                        && Stamp.emptyFrom(settings.group(), assignment.partition(), committed) <= position()
                ? Math.max(position(), Math.min(committed.offset(), kafka.logStart()))
                : position();
    }

    private long position() {
        return row.position().offset();
    }

    private @Nullable Stamp stamp() {
        return Stamp.of(settings.group(), assignment.partition(), kafka.committed());
    }

    private boolean hasOwnStamp() {
        return new Stamp(row.token()).equals(stamp());
    }

    /** Where to start from an offset that was committed with another database. */
    static long foreign(ClaimSettings settings, Partition partition, GroupMember.Offset committed) {
        if (settings.trustKafka()) {
            return committed.offset();
        }
        throw new StopException(
                "The offset of group '" + settings.group() + "' for " + partition
                        + " was committed with another database, or this one was wiped; that database holds its inbox and dead letters."
                        + " Point the application at it. To go on with this one, stop the group's consumers, run "
                        + settings.resetCommand(List.of(partition.topic()), "--to-current")
                        + " (or --to-earliest to read everything again), and restart or resume the handler",
                false);
    }
}
