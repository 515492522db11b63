package io.messagingfailure.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.faults.Audit.Violation;
import io.messagingfailure.faults.app.EffectLog;
import io.messagingfailure.faults.app.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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

        assertThat(audit.pass()).isEqualTo(new Audit.Totals(4, 3, 1, 0, 0, 0));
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

    /** An effect is an instance and a record. The instance is in capitals while it is evicted. */
    @ParameterizedTest
    @CsvSource({
        "a0 a1,          EFFECT_MISSING,   2",
        "a1 a2 a0 a2,    EFFECT_OVERTAKEN, 0",
        "a1 b2 A0 b2,    EFFECT_OVERTAKEN, 0",
        "a1 b0 b2 a0,    EFFECT_TOO_LATE,  0",
        "a1 A0 A2 A0,    EFFECT_TOO_LATE,  0",
        "a1 b0 b2 b0 A0, EFFECT_TOO_LATE,  0"
    })
    void namesTheRecordWhoseOutsideEffectIsMissingOrOutOfOrder(String effects, Violation violation, int record) {
        assertThat(auditOfEffects(effects).finish()).isEqualTo(Map.of(violation, List.of("record " + record)));
    }

    @ParameterizedTest
    @CsvSource({"a0 a2 a1 a0 a2, 2, 0", "a0 a2 b0 b1 b2, 2, 0", "b0 b1 b2 A0, 1, 1"})
    void anEffectMayRepeatAndOnlyThatOfAReplacedOwnerMayComeLate(String effects, int repeated, int late) {
        assertThat(auditOfEffects(effects).pass()).isEqualTo(new Audit.Totals(4, 3, 1, repeated, late, 0));
    }

    @Test
    void readsEffectsWithTheirEvictionsAndSkipsALineThatAKillCutShort(@TempDir Path directory) throws IOException {
        Path file = Files.createFile(directory.resolve("effects"));
        EffectLog log = new EffectLog(file);
        log.add("a", List.of(1, 2));
        log.noteAway("a");
        Files.writeString(file, "\nb did 3 4", StandardOpenOption.APPEND);
        log.add("a", List.of(5));
        log.add("b", List.of(6));
        log.noteBack("a");
        log.add("a", List.of(7));

        List<String> read = new ArrayList<>();
        log.read((instance, evicted, id) -> read.add(instance + id + (evicted ? " evicted" : "")));

        assertThat(read).containsExactly("a1", "a2", "a5 evicted", "b6", "a7");
    }

    /** These are lines of the effect log. Records 0 and 2 share a key. */
    @ParameterizedTest
    @CsvSource({
        "a call 1 0; a call 2 2,                           true",
        "a call 1 0; b call 1 2,                           true",
        "a call 1 0; b call 1 0,                           true",
        "a call 1 0; a call 2 1; a end 2; b call 1 2,      true",
        "a call 1 0; c away; c dead; b call 1 2,           true",
        "a away; a back; a call 1 0; b call 1 2,           true",
        "a call 1 0; a call 2 1,                           false",
        "a call 1 0 1; a call 1 2,                         false",
        "a call 1 0; a end 1; b call 1 2,                  false",
        "a call 1 0; a dead; b call 1 0,                   false",
        "a call 1 0; a away; a back; b call 1 0,           false",
        "a away; b call 1 2; a call 1 0,                   false"
    })
    void aKeyMayBeInTwoCallsOnlyIfOneIsOfAnEvictedInstance(String lines, boolean caught, @TempDir Path directory)
            throws IOException {
        Audit audit = audit(List.of(0, 1, 2), List.of(3));
        new EffectLog(Files.writeString(directory.resolve("effects"), lines.replace("; ", " .\n") + " .")).read(audit);

        assertThat(audit.finish().keySet()).isEqualTo(caught ? Set.of(Violation.KEY_IN_TWO_CALLS) : Set.of());
    }

    /** A look is the committed offset, the position and the end of the log. P is a promotion. */
    @ParameterizedTest
    @CsvSource({
        "1/2/9 2/2/9 2/9/9,      ''",
        "3/2/9,                  OFFSET_AHEAD",
        "3/3/9 2/3/9,            OFFSET_MOVED_BACK",
        "5/5/6 P 5/2/6 2/2/9,    ''",
        "3/2/9 P 3/3/9,          OFFSET_AHEAD",
        "5/5/6 P 5/2/6 7/6/9,    OFFSET_AHEAD",
        "P 5/5/6 8/8/9 7/8/9,    OFFSET_MOVED_BACK"
    })
    void anOffsetMayPassThePositionOrMoveBackOnlyForWhatAPromotionCanHaveLost(String looks, String violation) {
        OffsetWatch watch = new OffsetWatch();
        for (String look : looks.split(" ", -1)) {
            if (look.equals("P")) {
                watch.promotionBegins();
                watch.promotionEnded();
            } else {
                List<Integer> at = ids(look.replace('/', ' '));
                watch.look(
                        () -> List.of(new Topic.Offsets(0, at.get(0), at.get(2))), () -> Map.of(0, (long) at.get(1)));
            }
        }
        Audit audit = audit(List.of(0, 1, 2), List.of(3));
        watch.reportTo(audit);

        assertThat(audit.finish().keySet())
                .isEqualTo(violation.isEmpty() ? Set.of() : Set.of(Violation.valueOf(violation)));
    }

    @Test
    void onlyHealthyRecordsBehindNoRetryCountForAStall() {
        Kind[] kinds = {Kind.NAMED_POISON, Kind.FLAKY, Kind.HEALTHY, Kind.HEALTHY, Kind.HEALTHY};

        assertThat(new Workload(kinds, new int[] {0, 1, 0, 1, 0}, id -> "").unhindered(4).stream())
                .containsExactly(2);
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
        applied.stream().filter(id -> id < 4).sorted().forEach(id -> audit.effect("a", false, id));
        deadLetters.forEach(id -> audit.deadLetter(workload.key(id), workload.value(id)));
        return audit;
    }

    private Audit auditOfEffects(String effects) {
        Audit audit = new Audit(workload);
        List.of(0, 1, 2).forEach(audit::applied);
        audit.deadLetter(workload.key(3), workload.value(3));
        Pattern.compile(" ")
                .splitAsStream(effects)
                .forEach(effect -> audit.effect(
                        effect.substring(0, 1).toLowerCase(Locale.ROOT),
                        Character.isUpperCase(effect.charAt(0)),
                        Integer.parseInt(effect.substring(1))));
        return audit;
    }

    private static List<Integer> ids(String text) {
        return text == null
                ? List.of()
                : Pattern.compile(" ").splitAsStream(text).map(Integer::valueOf).toList();
    }
}
