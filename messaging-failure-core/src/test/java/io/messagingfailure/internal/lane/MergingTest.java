package io.messagingfailure.internal.lane;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Coalescing, deduplication and grouping. */
class MergingTest extends EngineTest {

    private List<Sent> versions(Kind last) {
        List<Sent> versions = send("a", Kind.HEALTHY, Kind.HEALTHY, last);
        versions.forEach(sent -> sent.coalesceKey = "a");
        return versions;
    }

    private Sent withId(String id, Kind kind) {
        Sent sent = sendOne(kind);
        sent.messageId = id;
        return sent;
    }

    @ParameterizedTest
    @EnumSource(names = {"HEALTHY", "FLAKY", "THROTTLED"})
    void supersededVersionsAreHandledWithTheirWinner(Kind kind) {
        List<Sent> versions = versions(kind);
        List<Sent> unmerged = send(null, Kind.HEALTHY, Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactlyInAnyOrder(versions.get(2), unmerged.get(0), unmerged.get(1));
        assertThat(versions.subList(0, 2)).allMatch(sent -> sent.runs == 0);
        assertThat(world().count(LaneListener.Count.HANDLED)).isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource(names = {"NAMED", "OPAQUE"})
    void supersededVersionsShareTheirWinnersDeadLetterAndReplay(Kind kind) {
        List<Sent> versions = versions(kind);
        Sent other = sendOne(Kind.HEALTHY);
        world().after(ofSeconds(3), () -> world().nodes.get(0).kill());
        settle();
        assertThat(world().deadLetters()).isEqualTo(versions);

        versions.get(2).mended = true;
        world().replay(versions.get(0));
        settle();

        assertThat(world().deadLetters()).isEmpty();
        assertThat(world().applied()).containsExactly(other, versions.get(2));
        assertThat(versions.subList(0, 2)).allMatch(sent -> sent.runs == 0);
    }

    @Test
    void duplicatesAreDroppedWithinABatchAndAcrossBatchesButNoIdIsNoDuplicate() {
        Sent first = withId("1", Kind.HEALTHY);
        withId("1", Kind.HEALTHY);
        List<Sent> withoutId = send(2, Kind.HEALTHY);
        settle();
        withId("1", Kind.HEALTHY);
        settle();

        assertThat(world().calls).containsExactly(List.of(first, withoutId.get(0), withoutId.get(1)));
        assertThat(world().count(LaneListener.Count.DUPLICATE)).isEqualTo(2);
    }

    @Test
    void theCopyOfADeadLetterIsHandledAndMakesItsReplayADuplicate() {
        Sent poison = withId("1", Kind.NAMED);
        Sent corrected = withId("1", Kind.HEALTHY);
        settle();

        poison.mended = true;
        world().replay(poison);
        settle();

        assertThat(world().applied()).containsExactly(corrected);
        assertThat(world().deadLetters()).isEmpty();
        assertThat(world().count(LaneListener.Count.DUPLICATE)).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 500})
    void twoDeadLettersWithOneIdAreReplayedOnce(int batchSize) {
        setup.batchSize = batchSize;
        List<Sent> copies = List.of(withId("1", Kind.NAMED), withId("1", Kind.NAMED));
        settle();
        copies.forEach(copy -> copy.mended = true);
        world().replayAll();
        settle();

        assertThat(world().applied()).containsExactly(copies.get(0));
        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void aLateCopyOfAnOldVersionDoesNotSupersedeANewerOne() {
        List<Sent> versions = versions(Kind.HEALTHY);
        IntStream.range(0, 3).forEach(i -> versions.get(i).messageId = "v" + i % 2);

        settle();

        assertThat(world().applied()).containsExactly(versions.get(1));
    }

    @ParameterizedTest
    @EnumSource(names = {"HEALTHY", "NAMED"})
    void anEarlyCopyOfASupersededVersionNeverRuns(Kind last) {
        List<Sent> versions = versions(last);
        IntStream.range(0, 3).forEach(i -> versions.get(i).messageId = "v" + i / 2);

        settle();

        assertThat(world().calls).containsExactly(List.of(versions.get(2)));
    }

    @Test
    void eachGroupGetsOneCallUnlessKeyOrderForbidsIt() {
        List<Sent> sent = new ArrayList<>(send(4, Kind.HEALTHY));
        sent.add(world().send(sent.get(1).key, Kind.HEALTHY));
        IntStream.range(0, 5).forEach(i -> sent.get(i).group = "tenant" + i % 2);

        settle();

        assertThat(world().calls)
                .containsExactly(
                        List.of(sent.get(0), sent.get(2)), List.of(sent.get(1), sent.get(3)), List.of(sent.get(4)));
    }

    @Test
    void aMessageThatAnotherGroupsCallPassesOverSurvivesACrash() {
        List<Sent> sent = send(3, Kind.HEALTHY);
        sent.get(1).group = "other";
        world().script = (batch, write) -> {
            if (batch.get(0).sent.group != null && world().starts == 1) {
                throw world().nodes.get(0).kill();
            }
            batch.forEach(write);
        };

        settle();

        assertThat(world().applied()).containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    void aSupersededRowStaysSupersededThroughACrashAfterALaterMessageOfItsKey() {
        setup.inboxAlways = true;
        setup.takesOne = true;
        Sent loser = world().send("a", Kind.HEALTHY);
        Sent later = world().send("a", Kind.HEALTHY);
        Sent winner = world().send("b", Kind.NAMED);
        loser.coalesceKey = "customer";
        winner.coalesceKey = "customer";
        world().script = (batch, write) -> {
            if (batch.get(0).sent.equals(winner)) {
                throw world().nodes.get(0).kill();
            }
            batch.forEach(write);
        };

        world().runUntil(() -> winner.runs == 1, ofSeconds(5));

        assertThat(world().applied()).containsExactly(later);
        assertThat(world().inboxRowOf(loser).winnerSeq())
                .isEqualTo(world().inboxRowOf(winner).seq());
    }

    @Test
    void aCopyInALaterCallOfTheSameBatchIsDropped() {
        setup.takesOne = true;
        Sent first = withId("1", Kind.HEALTHY);
        withId("1", Kind.HEALTHY);

        settle();

        assertThat(world().calls).containsExactly(List.of(first));
    }

    @ParameterizedTest
    @EnumSource(names = {"HEALTHY", "FLAKY"})
    void aLateCopyOfASupersededVersionIsDropped(Kind winner) {
        List<Sent> versions = versions(winner);
        versions.forEach(sent -> sent.messageId = "v" + sent.id);
        settle();

        withId("v0", Kind.HEALTHY);
        settle();

        assertThat(world().applied()).containsExactly(versions.get(2));
    }
}
