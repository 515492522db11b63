package io.messagingfailure.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.faults.Audit.Violation;
import io.messagingfailure.faults.app.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuditTest {

    /** Even records share one key and odd records another. */
    private final Workload workload = new Workload(
            new Kind[] {Kind.HEALTHY, Kind.FLAKY, Kind.HEALTHY, Kind.OPAQUE_POISON}, new int[] {0, 1, 0, 1}, id -> "");

    @Test
    void passesWhenEveryRecordHasItsOneFateInWhateverOrderTheKeysTookTurns() {
        Audit audit = audit(List.of(0, 2, 1), List.of(3));
        audit.inbox(0);
        audit.offset(0, 4, 4);

        assertThat(audit.pass()).isEqualTo("4 records: 3 applied once and in key order, 1 dead letters");
    }

    @ParameterizedTest
    @CsvSource({
        "0 1,     3,   MISSING,             2",
        "0 1 2,   ,    MISSING,             3",
        "0 1 2 0, 3,   APPLIED_TWICE,       0",
        "2 1 0,   3,   OUT_OF_KEY_ORDER,    0",
        "0 1 2 3, 3,   POISON_APPLIED,      3",
        "0 1 2 3, ,    POISON_APPLIED,      3",
        "0 2,     1 3, HEALTHY_DEAD_LETTER, 1",
        "0 1 2,   2 3, HEALTHY_DEAD_LETTER, 2",
        "0 1 2,   3 3, DEAD_LETTERED_TWICE, 3",
        "0 1 2 4, 3,   NEVER_SENT,          4"
    })
    void namesTheRecordThatMetAWrongFate(String applied, String deadLetters, Violation violation, int record) {
        assertThat(audit(ids(applied), ids(deadLetters)).finish())
                .isEqualTo(Map.of(violation, List.of("record " + record)));
    }

    @Test
    void catchesADeadLetterThatWasCut() {
        Audit audit = audit(List.of(0, 1, 2), List.of());
        audit.deadLetter(workload.key(3), Arrays.copyOf(workload.value(3), 20));

        assertThat(audit.finish()).containsOnlyKeys(Violation.ALTERED_DEAD_LETTER);
    }

    @Test
    void catchesRowsLeftInTheInbox() {
        Audit audit = audit(List.of(0, 1, 2), List.of(3));
        audit.inbox(1);

        assertThat(audit.finish()).containsOnlyKeys(Violation.LEFT_IN_INBOX);
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 5})
    void catchesAnOffsetOnEitherSideOfTheEnd(long committed) {
        Audit audit = audit(List.of(0, 1, 2), List.of(3));
        audit.offset(0, committed, 4);

        assertThat(audit.finish()).containsOnlyKeys(Violation.OFFSET_NOT_AT_END);
    }

    @Test
    void aViolationFailsTheRun() {
        assertThatThrownBy(audit(List.of(0), List.of(3))::pass)
                .isInstanceOf(RunFailedException.class)
                .hasMessageContaining("MISSING: 2, such as [record 1, record 2]");
    }

    private Audit audit(List<Integer> applied, List<Integer> deadLetters) {
        Audit audit = new Audit(workload);
        applied.forEach(audit::applied);
        deadLetters.forEach(id -> audit.deadLetter(workload.key(id), workload.value(id)));
        return audit;
    }

    private static List<Integer> ids(String text) {
        return text == null
                ? List.of()
                : Pattern.compile(" ").splitAsStream(text).map(Integer::valueOf).toList();
    }
}
