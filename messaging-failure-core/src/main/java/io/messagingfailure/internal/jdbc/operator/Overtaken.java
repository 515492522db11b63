package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerInfo;

/**
 * Overtaken dead letters, as operators meet them. A dead letter with a key is overtaken unless a row of the failed keys
 * covers it, and coalesced ones count as their winner. The lane checks again when it runs a replay.
 */
final class Overtaken {

    static final String REASON = "A later message of the same key has or may have taken effect, so a replay could put"
            + " old state over new. Ask with includeOvertaken if that is right.";

    /** Scalar subqueries, since the plan of a join can be quadratic while the statistics are old. */
    private static final String ROWS = """
            (select count(*) * max(case
                 when w.seq <> w.winner_seq or w.key_hash is null then 0
                 when (select f.first_seq from {failed_key} f
                       where f.partition_id = w.partition_id and f.key_hash = w.key_hash) <= w.winner_seq then 0
                 else 1 end)
             from {dead_letter} w where w.partition_id = %s and w.winner_seq = %s)
            """;

    /** Whether a row of the dead letters, in a statement that gives that table no alias, is overtaken. */
    static final String IS = rows("{dead_letter}.partition_id", "{dead_letter}.winner_seq") + " > 0";

    private Overtaken() {}

    /** SQL for the number of dead letters that have this winner if it is overtaken, and else 0. */
    static String rows(Object partitionId, String winnerSeq) {
        return ROWS.formatted(partitionId, winnerSeq);
    }

    /** Whether the overtaken dead letters of a topic are replayed only if a request includes them. */
    static boolean needAsking(Readers readers, String group, String topic) {
        return readers.of(group, topic).filter(HandlerInfo::replaysOvertaken).isEmpty();
    }

    static String note(Selection selection) {
        return selection.includesOvertaken()
                ? "Overtaken dead letters take effect after later messages of their keys."
                : "A dead letter that is overtaken before its turn is skipped, unless its handler has replay-overtaken.";
    }
}
