package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static io.messagingfailure.deadletter.OperationException.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Actions that carry the token of their dry run. */
class DryRunContractTest extends OperatorContract {

    private static final Partition SECOND = new Partition("orders", 1);

    @Test
    void anActionLeavesWhatWasStoredAfterItsDryRun() {
        bury(failed(waiting(5), 6, FAILURE), failed(6));
        Selection all = Selection.all().includeOvertaken();
        ActionResult discard = letters.discard(all.asDryRun(), "ann");
        ActionResult replay = letters.replay(all.asDryRun(), "ann");

        // Both failed at the same time as the others, and have lower sequence numbers.
        bury(failed(1));
        bury(failed(waiting(envelope(SECOND, 2, null, null))));

        assertThat(letters.replay(all.countedBy(replay.dryRunToken()), "ann").count())
                .isEqualTo(replay.count());
        assertThat(queued()).extracting(InboxRow::seq).containsExactly(5L, 6L);
        ActionResult done = letters.discard(all.countedBy(discard.dryRunToken()), "ann");
        assertThat(List.of(discard.count(), done.count())).containsOnly(2L);
        assertThat(done.dryRunToken()).isNull();
        assertThat(remaining()).containsExactly(1L, 2L);
    }

    @Test
    void itLeavesWhatTheDryRunSkippedOrDidNotReach() {
        List<Long> ids = bury(failed(1), failed(2), failed(3), failed(4));
        letters.replay(Selection.of(ids.subList(0, 2)).includeOvertaken(), "ann");
        failAgain(queued().get(1), "before the dry run");
        InboxRow retrying = queued().get(0);
        settle(next().insert(retrying).take(ids.get(0)));
        Selection two = Selection.all().withLimit(2);
        String token = letters.discard(two.asDryRun(), "ann").dryRunToken();

        InboxRow again = failed(retrying);
        settle(next().update(again));
        store.moveToDeadLetters(List.of(again), letter -> letter, false);
        letters.discard(Selection.of(ids.get(2)), "bob");

        assertThat(letters.discard(two.countedBy(token), "ann").count()).isOne();
        assertThat(remaining()).containsExactly(1L, 4L);

        Selection other = Selection.matching(ANY.withHandler("importer"));
        assertRefused(INVALID, "dryRunToken", () -> letters.discard(other.countedBy(token), "ann"));
        assertRefused(INVALID, "dryRunToken", () -> letters.replay(two.countedBy(token), "ann"));
        for (String bad : List.of("", "'; --", token.substring(0, token.length() - 4))) {
            assertRefused(INVALID, "dryRunToken", () -> letters.discard(two.countedBy(bad), "ann"));
        }
    }
}
