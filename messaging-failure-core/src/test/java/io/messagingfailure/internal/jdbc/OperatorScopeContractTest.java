package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static io.messagingfailure.deadletter.OperationException.Reason.NOT_FOUND;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.jdbc.operator.Announcement;
import io.messagingfailure.internal.jdbc.operator.JdbcHandlerStore;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Another group on the same database and topic, whose handler has the same name. */
class OperatorScopeContractTest extends OperatorContract {

    private static final HandlerInfo OTHER = new HandlerInfo("importer", "billing", List.of("orders"), null, false);

    @Test
    void anApplicationNeitherSeesNorChangesTheRowsOfAnother() {
        long own = bury(failed(1)).get(0);
        List<Long> theirs = bury("billing", false, failed(2), failed(3), failed(4));
        Position position = claim(storage.positions("billing"), ORDERS, "me");
        storeOf(storage, "billing")
                .settle(new Changes(successor(position, "me"))
                        .insert(waiting(5))
                        .build());
        announce(OTHER, "shop-app", ofSeconds(31));
        DeadLetters billing = lettersOf(storage, OTHER);
        billing.discard(Selection.of(theirs.get(1)), "bob");
        long replay = billing.replay(Selection.of(theirs.get(2)), "bob").actionId();
        long id = theirs.get(0);

        assertThat(letters.count(ANY).total()).isOne();
        assertThat(letters.list(ANY, null, 9).items())
                .extracting(DeadLetterSummary::id)
                .containsExactly(own);
        assertThat(new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK)
                        .overview()
                        .handlers()
                        .get("importer"))
                .extracting(Overview.Entry::deadLetters, Overview.Entry::inbox)
                .containsExactly(1L, 0L);
        assertThat(letters.audit(null, 9).items()).isEmpty();
        assertRefused(NOT_FOUND, "no replay", () -> letters.progress(replay));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.show(id));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.history(theirs.get(1)));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.editAndReplay(id, null, "ann"));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.replay(Selection.of(id), "ann"));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.discard(Selection.of(id), "ann"));
        assertThat(letters.discard(Selection.all(), "ann").count()).isOne();

        DeadLetters console = lettersSeeing(List.of("*"));
        assertThat(console.count(ANY).total()).isEqualTo(2);
        assertThat(console.audit(null, 9).items()).extracting(AuditEntry::actor).containsExactly("ann", "bob", "bob");
    }

    @Test
    void otherGroupsAreSeenOnlyIfTheyAreNamed() {
        bury(failed(1));
        long former = bury("former", false, failed(2)).get(0);
        bury("billing", false, failed(3));

        assertThat(lettersOf(storage).discard(Selection.all(), "ann").count()).isZero();
        assertThat(lettersOf(storage).audit(null, 9).items()).isEmpty();
        assertThat(letters.count(ANY).total()).isOne();

        DeadLetters wider = lettersSeeing(List.of("former"), IMPORTER);
        assertThat(wider.show(former).summary().orphan()).isTrue();
        assertThat(wider.discard(Selection.all(), "ann").count()).isEqualTo(2);
        assertThat(remaining()).containsExactly(3L);
    }

    @Test
    void inASharedGroupTheTopicsOfAnApplicationOfAnotherNameAreHidden() {
        HandlerInfo refunder = new HandlerInfo("refunder", "shop", List.of(), Pattern.compile("ref.*|orders"), false);
        bury(failed(1));
        long theirs = bury(failed(waiting(envelope(new Partition("refunds", 0), 2, null, null))))
                .get(0);
        announce(refunder, "refund-app", ofHours(1));

        assertRefused(NOT_FOUND, "no dead letter", () -> letters.show(theirs));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.discard(Selection.of(theirs), "ann"));
        assertRefused(NOT_FOUND, "no dead letter", () -> letters.editAndReplay(theirs, null, "ann"));
        assertThat(letters.discard(Selection.all(), "ann").count()).isOne();
        assertThat(lettersSeeing(List.of("shop"), IMPORTER).count(ANY).total()).isOne();

        announce(refunder, "shop-app", ofMinutes(1));
        assertThat(letters.show(theirs).summary().orphan()).isTrue();
    }

    @Test
    void thatHoldsEvenIfBothApplicationsHaveAHandlerOfOneName() {
        bury(failed(waiting(envelope(new Partition("refunds", 0), 2, null, null))));
        announce(new HandlerInfo("importer", "shop", List.of("refunds"), null, false), "refund-app", ofHours(1));
        announce(IMPORTER, "shop-app", ofSeconds(1));

        assertThat(letters.discard(Selection.all(), "ann").count()).isZero();
    }

    private void announce(HandlerInfo handler, String name, Duration ago) {
        new Announcement(storage::tables, application(handler), name, Clock.offset(CLOCK, ago.negated())).runChunk();
    }
}
