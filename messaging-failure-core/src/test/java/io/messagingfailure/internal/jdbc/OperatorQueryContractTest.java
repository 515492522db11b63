package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static io.messagingfailure.deadletter.OperationException.Reason.INVALID;
import static io.messagingfailure.deadletter.OperationException.Reason.NOT_FOUND;
import static io.messagingfailure.deadletter.OperationException.Reason.UNAVAILABLE;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.FailureBucket;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.engine.control.WaitingMessage;
import io.messagingfailure.internal.jdbc.operator.JdbcHandlerStore;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.runtime.HandlerStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperatorQueryContractTest extends OperatorContract {

    @Test
    void countsGroupsAndPagesAgreeUnderEveryFilter() {
        bury(
                failedAgo(1, ofMinutes(9), "a.Old"),
                failedAgo(2, ofMinutes(5), "a.Root"),
                failedAgo(3, ofMinutes(5), "a.Old"),
                failedAgo(4, ofMinutes(5), "a.Root"),
                failedAgo(5, ofMinutes(1), "a.Root"));
        bury(failed(waiting(envelope(new Partition("refunds", 0), 6, bytes(""), null))));

        assertThat(letters.count(ANY))
                .isEqualTo(new DeadLetterCounts(
                        6, Map.of("importer", 6L), Map.of("orders", 5L, "refunds", 1L), Map.of("a.Wrapper", 6L)));
        List<FailureGroup> groups = letters.groups(ANY);
        assertThat(groups)
                .extracting(
                        FailureGroup::rootCauseType,
                        FailureGroup::count,
                        FailureGroup::firstSeen,
                        FailureGroup::lastSeen)
                .containsExactly(
                        tuple("a.Root", 3L, NOW.minusSeconds(300), NOW.minusSeconds(60)),
                        tuple("a.Old", 2L, NOW.minusSeconds(540), NOW.minusSeconds(300)),
                        tuple("a.Root", 1L, NOW, NOW));
        assertFinds(ANY, 6L, 5L, 4L, 3L, 2L, 1L);
        assertFinds(ANY.withHandler("importer").withTopic("refunds"), 6L);
        assertFinds(ANY.withHandler("Importer"));
        assertFinds(ANY.withTopic("' or 1 = 1 --"));
        assertFinds(ANY.withKey(bytes("key3")), 3L);
        assertFinds(ANY.withKey(bytes("")), 6L);
        assertFinds(ANY.withException("a.Old"), 3L, 1L);
        assertFinds(ANY.withException("a.Wrapper").withTopic("orders"), 5L, 4L, 3L, 2L, 1L);
        assertFinds(ANY.withFailureGroup(groups.get(0).id()), 5L, 4L, 2L);
        assertFinds(ANY.withTime(NOW.minusSeconds(300), NOW.minusSeconds(60)), 4L, 3L, 2L);
        assertThat(letters.timeline(ANY, 3))
                .containsExactly(
                        new FailureBucket(NOW.minusSeconds(600), NOW.minusSeconds(300), 1),
                        new FailureBucket(NOW.minusSeconds(300), NOW, 4),
                        new FailureBucket(NOW, NOW.plusSeconds(300), 1));
    }

    private void assertFinds(DeadLetterFilter filter, Long... offsets) {
        List<Long> found = new ArrayList<>();
        String after = null;
        do {
            Page<DeadLetterSummary> page = letters.list(filter, after, 2);
            page.items().forEach(summary -> found.add(summary.offset()));
            after = page.next();
        } while (after != null);

        assertThat(found).as("%s", filter).containsExactly(offsets);
        assertThat(letters.count(filter).total()).isEqualTo(offsets.length);
        assertThat(letters.timeline(filter, 50).stream()
                        .mapToLong(FailureBucket::count)
                        .sum())
                .isEqualTo(offsets.length);
    }

    @Test
    void badRequestsAreRefusedWithTheirCause() {
        long id = bury(failed(1)).get(0);

        assertRefused(INVALID, "page size", () -> letters.list(ANY, null, 0));
        assertRefused(INVALID, "page size", () -> letters.audit(null, 1_001));
        assertRefused(INVALID, "'after'", () -> letters.list(ANY, "1 or 1=1", 1));
        assertRefused(INVALID, "'after'", () -> letters.audit("x", 1));
        assertRefused(INVALID, "buckets", () -> letters.timeline(ANY, 1));
        assertRefused(INVALID, "handler", () -> ANY.withHandler(" "));
        assertRefused(INVALID, "group", () -> ANY.withFailureGroup("nope"));
        assertRefused(INVALID, "before", () -> ANY.withTime(NOW, NOW));
        assertRefused(INVALID, "years", () -> ANY.withTime(null, Instant.MAX));
        assertRefused(INVALID, "\"all\"", () -> Selection.matching(ANY));
        assertRefused(INVALID, "ids", () -> Selection.of(List.of()));
        assertRefused(INVALID, "limit", () -> Selection.all().withLimit(0));
        assertRefused(INVALID, "actor", () -> letters.discard(Selection.all(), ""));
        assertRefused(NOT_FOUND, "dead letter 99", () -> letters.show(99));
        assertRefused(NOT_FOUND, "dead letter 99", () -> letters.editAndReplay(99, null, "ann"));
        assertRefused(NOT_FOUND, "dead letter 99", () -> letters.discard(Selection.of(List.of(100L, 99L)), "ann"));
        assertRefused(NOT_FOUND, "dead letter 99", () -> letters.history(99));
        assertThat(letters.history(id)).isEmpty();
        assertRefused(NOT_FOUND, "replay with the id 99", () -> letters.progress(99));
        assertThat(remaining()).containsExactly(1L);
        assertThat(letters.audit(null, 1).items()).isEmpty();

        outside.execute("alter table messaging_dead_letter rename to away");
        assertRefused(UNAVAILABLE, "table is missing", () -> letters.count(ANY));
    }

    @Test
    void aKeySaysWhatItWaitsFor() {
        HandlerStore handlers =
                new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);
        long id = bury("shop", true, failed(1)).get(0);
        InboxRow retry = new InboxRow(envelope(3), 3, 3, RowState.WAITING, 0, 5_000, Attempts.NONE, FAILURE, 0);
        settle(next().insert(waiting(envelope(ORDERS, 2, bytes("key1"), null)), retry, waiting(4), failed(5)));

        assertThat(Stream.of("key1", "key3", "key4", "key5", "other")
                        .flatMap(key -> handlers.waitingFor(IMPORTER, bytes(key)).stream()))
                .extracting(KeyWait::reason, KeyWait::deadLetterId, KeyWait::behind)
                .containsExactly(
                        tuple(KeyWait.Reason.DEAD_LETTER, id, 1L),
                        tuple(KeyWait.Reason.RETRY, null, 0L),
                        tuple(KeyWait.Reason.TURN, null, 0L),
                        tuple(KeyWait.Reason.DEAD_LETTER_WRITE, null, 0L));
        assertThat(letters.show(id).holdsKey()).isTrue();
        assertThat(handlers.read(IMPORTER).oldestWaiting())
                .isEqualTo(new WaitingMessage("orders", 0, 3, Instant.EPOCH, Instant.ofEpochMilli(5_000), 0, FAILURE));
        assertThat(handlers.overview().handlers())
                .isEqualTo(Map.of("importer", new Overview.Entry(Status.NOT_STARTED, 1L, 4, Instant.EPOCH, 0)));
    }

    @Test
    void aReleaseWaitsInThePositionForTheNextOwner() {
        HandlerStore handlers =
                new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);
        Partition healthy = new Partition("orders", 1);
        claim(positions, healthy, "me");
        outside.update("update messaging_position set guard_streak = 5 where partition_no = 0");
        long version = stored().version();

        handlers.release(IMPORTER, "ann");

        assertThat(stored().guard().heldMillis()).isEqualTo(1L << 60);
        assertThat(stored().version()).isEqualTo(version);
        assertThat(positions.read(healthy).position().guard().heldMillis()).isZero();
    }

    @Test
    void requestsToAHandlerAreStoredAndAudited() {
        HandlerStore handlers =
                new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);

        handlers.pause(IMPORTER, "ann");
        assertThat(handlers.read(IMPORTER).pause()).isEqualTo(new HandlerReport.Pause("ann", NOW));
        assertThat(storage.control("shop", "importer").paused()).isTrue();
        handlers.release(IMPORTER, "bob");
        handlers.resume(IMPORTER, "cy");

        assertThat(handlers.read(IMPORTER).pause()).isNull();
        assertThat(storage.control("shop", "importer")).isEqualTo(new Control(false, 1, 1, 0));
        Page<AuditEntry> first = letters.audit(null, 2);
        assertThat(first.items()).extracting(AuditEntry::actor).containsExactly("cy", "bob");
        assertThat(letters.audit(first.next(), 2))
                .isEqualTo(new Page<>(
                        List.of(new AuditEntry(1, NOW, "ann", AuditEntry.Action.PAUSE, "handler=importer", 0)), null));
    }
}
