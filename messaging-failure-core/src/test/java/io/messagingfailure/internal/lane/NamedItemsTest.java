package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.SimHandler;
import io.messagingfailure.simulation.SimHandler.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedItemsTest extends EngineTest {

    private static List<Work> of(Kind kind, List<Work> batch) {
        return batch.stream().filter(work -> work.sent.kind == kind).toList();
    }

    /** Writes the healthy items, and throws what {@code factory} makes of the batch if it has others. */
    private void handleWith(Function<List<Work>, RuntimeException> factory) {
        world().script = (batch, write) -> {
            of(Kind.HEALTHY, batch).forEach(write);
            if (of(Kind.HEALTHY, batch).size() < batch.size()) {
                throw factory.apply(batch);
            }
        };
    }

    @Test
    void aReducedBatchMayNameMore() {
        List<Sent> sent = send("key", Kind.NAMED, Kind.HEALTHY, Kind.NAMED, Kind.HEALTHY);
        handleWith(batch -> ApplyItemException.deadLetterAndReplayOthers(
                of(Kind.NAMED, batch).get(0)));

        settle();

        assertThat(callSizes()).containsExactly(4, 3, 2);
        assertThat(world().deadLetters()).containsExactly(sent.get(0), sent.get(2));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 15, 16, 17, 18, 200})
    void anyNumberOfItemsCanBeNamed(int count) {
        send(3, Kind.HEALTHY);
        List<Sent> named = send(count, Kind.NAMED);
        handleWith(batch -> ApplyItemException.deadLetterAndAckOthers(of(Kind.NAMED, batch)));

        settle();

        assertThat(callSizes()).containsExactly(3 + count);
        assertThat(world().deadLetters()).isEqualTo(named);
    }

    @Test
    void acknowledgingCommitsWhatWasWrittenInOneCall() {
        List<Sent> sent = send("key", Kind.HEALTHY, Kind.NAMED, Kind.HEALTHY);
        handleWith(batch -> ApplyItemException.deadLetter(
                new ArithmeticException("why"), of(Kind.NAMED, batch), of(Kind.HEALTHY, batch)));

        settle();

        assertThat(callSizes()).containsExactly(3);
        assertThat(deadLetterOf(sent.get(1)).failure())
                .extracting(Failure::exceptionType, Failure::message)
                .containsExactly("java.lang.ArithmeticException", "why");
    }

    @Test
    void anAcknowledgementThatWouldOvertakeItsKeyIsRolledBack() {
        List<Sent> sent = send("key", Kind.HEALTHY, Kind.NAMED, Kind.HEALTHY);
        world().script = (batch, write) -> {
            if (batch.size() == 3) {
                write.accept(batch.get(2));
                throw ApplyItemException.deadLetter(List.of(batch.get(1)), List.of(batch.get(2)));
            }
            batch.forEach(write);
        };

        settle();

        assertThat(world().applied()).containsExactly(sent.get(0), sent.get(2));
    }

    @Test
    void eachItemOfABulkReplyFollowsTheRuleForItsOwnCause() {
        Sent invalid = sendOne(Kind.REJECTED);
        Sent throttled = sendOne(Kind.THROTTLED);
        Sent stale = sendOne(Kind.STALE);
        List<Sent> rest = send(3, Kind.HEALTHY);
        world().script = (batch, write) -> {
            if (batch.size() == 1) {
                batch.forEach(write);
                return;
            }
            batch.subList(3, 6).forEach(write);
            throw ApplyItemException.failAndAckOthers(List.of(
                    new ItemFailure(batch.get(0), new SimHandler.Invalid()),
                    new ItemFailure(ApplyItemException.index(1), new TimeoutException()),
                    new ItemFailure(batch.get(2), new SimHandler.Stale())));
        };

        settle();

        assertThat(callSizes()).containsExactly(6, 1);
        assertThat(world().deadLetters()).containsExactly(invalid);
        assertThat(world().applied()).containsAll(rest).endsWith(throttled).doesNotContain(stale);
    }

    @Test
    void aSinkThatRejectsEveryItemForNoKnownReasonSuspends() {
        send(1_000, Kind.HEALTHY);
        world().script = (batch, write) -> {
            throw ApplyItemException.failAndAckOthers(batch.stream()
                    .map(work -> new ItemFailure(work, new SimHandler.Unclassified()))
                    .toList());
        };

        world().runFor(ofMinutes(10));

        assertThat(status().state()).isEqualTo(HandlerState.SUSPENDED);
        assertThat(world().deadLetters()).isEmpty();
    }

    @Test
    void aBypassedCauseBeatsTheNaming() {
        sendOne(Kind.NAMED);
        handleWith(batch -> ApplyItemException.deadLetterAndAckOthers(new SimHandler.GatewayDown(), batch));

        world().runFor(ofMinutes(1));

        assertThat(status().state()).isEqualTo(HandlerState.PAUSED);
        assertThat(world().inKafka()).isEqualTo(1);
    }

    static Stream<Function<List<Work>, RuntimeException>> mistakes() {
        return Stream.of(
                batch -> ApplyItemException.deadLetterAndAckOthers("foreign"),
                batch -> ApplyItemException.deadLetterAndAckOthers(ApplyItemException.index(batch.size())),
                batch -> ApplyItemException.deadLetter(of(Kind.NAMED, batch), batch));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void itemsThatAreNamedWronglyAcknowledgeNothingAndCountAsOpaque(Function<List<Work>, RuntimeException> mistake) {
        send(2, Kind.HEALTHY);
        Sent poison = sendOne(Kind.NAMED);
        send(2, Kind.HEALTHY);
        handleWith(mistake);

        settle();

        assertThat(world().deadLetters()).containsExactly(poison);
        assertThat(deadLetterOf(poison).attempts().failures()).isEqualTo(4);
        assertThat(deadLetterOf(poison).failure().message()).startsWith("An ApplyItemException names");
    }

    private List<Sent> poisonAndItsCopy() {
        List<Sent> both = List.of(world().send("a", Kind.NAMED), world().send("b", Kind.HEALTHY));
        both.forEach(sent -> sent.messageId = "same");
        handleWith(batch -> ApplyItemException.deadLetterAndAckOthers(of(Kind.NAMED, batch)));
        return both;
    }

    @Test
    void theCopyOfANamedItemIsNotOneOfTheOthers() {
        Sent copy = poisonAndItsCopy().get(1);
        Sent other = sendOne(Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactly(other, copy);
    }

    @Test
    void anAcknowledgementDoesNotOvertakeTheCopyOfANamedItem() {
        Sent copy = poisonAndItsCopy().get(1);
        Sent later = world().send(copy.key, Kind.HEALTHY);

        settle();

        assertThat(world().applied()).containsExactly(copy, later);
    }

    @Test
    void anItemWhoseRuleRetriesInPlaceRunsAgainAfterItsDelay() {
        sendOne(Kind.HEALTHY);
        List<Long> calledAt = new ArrayList<>();
        world().script = (batch, write) -> {
            calledAt.add(world().clock.millis());
            if (calledAt.size() == 1) {
                throw ApplyItemException.failAndAckOthers(
                        List.of(new ItemFailure(batch.get(0), new SimHandler.Locked())));
            }
            batch.forEach(write);
        };

        settle();

        assertThat(calledAt).containsExactly(calledAt.get(0), calledAt.get(0) + 50 + setup.callMillis);
        assertThat(world().rowsWritten).isZero();
    }
}
