package io.messagingfailure;

import static io.messagingfailure.ApplyItemException.deadLetter;
import static io.messagingfailure.ApplyItemException.deadLetterAndAckOthers;
import static io.messagingfailure.ApplyItemException.deadLetterAndReplayOthers;
import static io.messagingfailure.ApplyItemException.failAndAckOthers;
import static io.messagingfailure.ApplyItemException.failAndReplayOthers;
import static io.messagingfailure.ApplyItemException.index;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ApplyItemExceptionTest {

    private final Exception cause = new IllegalStateException("why");

    @Test
    void replayingOthersAcknowledgesNothing() {
        for (var thrown : List.of(deadLetterAndReplayOthers("a", "b"), deadLetterAndReplayOthers(cause, "a", "b"))) {
            assertThat(thrown.poisonItems()).containsExactly("a", "b");
            assertThat(thrown.acknowledgedItems()).isEmpty();
            assertThat(thrown.acknowledgesOthers()).isFalse();
        }
    }

    @Test
    void acknowledgingOthersSaysSo() {
        for (var thrown : List.of(deadLetterAndAckOthers("a"), deadLetterAndAckOthers(cause, "a"))) {
            assertThat(thrown.poisonItems()).containsExactly("a");
            assertThat(thrown.acknowledgesOthers()).isTrue();
        }
    }

    @Test
    void twoCollectionsAreCopiedAndLeaveTheRemainderOpen() {
        List<String> poison = new ArrayList<>(List.of("a"));
        List<String> done = new ArrayList<>(List.of("b"));
        var both = List.of(deadLetter(poison, done), deadLetter(cause, poison, done));
        poison.clear();
        done.clear();

        for (var thrown : both) {
            assertThat(thrown.poisonItems()).containsExactly("a");
            assertThat(thrown.acknowledgedItems()).containsExactly("b");
            assertThat(thrown.acknowledgesOthers()).isFalse();
        }
    }

    @Test
    void theCauseIsKeptAndIsOptional() {
        assertThat(deadLetterAndReplayOthers(cause, "a")).hasCauseReference(cause);
        assertThat(deadLetterAndAckOthers(cause, "a")).hasCauseReference(cause);
        assertThat(deadLetter(cause, List.of("a"), List.of())).hasCauseReference(cause);
        assertThat(deadLetterAndReplayOthers((Throwable) null, "a")).hasNoCause();
    }

    @Test
    void itemsCanFailForCausesOfTheirOwn() {
        var failures = List.of(new ItemFailure("a", cause), new ItemFailure(index(2), new IOException()));

        assertThat(failAndAckOthers(failures).itemFailures()).isEqualTo(failures);
        assertThat(failAndAckOthers(failures).acknowledgesOthers()).isTrue();
        assertThat(failAndReplayOthers(failures).itemFailures()).isEqualTo(failures);
        assertThat(failAndReplayOthers(failures).acknowledgesOthers()).isFalse();
        assertThat(failAndReplayOthers(failures).poisonItems()).isEmpty();
    }

    @Test
    void itsMessageQuotesNoItem() {
        assertThat(deadLetterAndReplayOthers(cause, "secret").toString()).doesNotContain("secret", "why");
    }

    @Test
    void namingNothingIsRefused() {
        refused(
                "at least one",
                () -> raise(deadLetterAndReplayOthers()),
                () -> raise(deadLetterAndAckOthers()),
                () -> raise(deadLetterAndReplayOthers(List.of())),
                () -> raise(deadLetterAndAckOthers(cause, Set.of())),
                () -> raise(deadLetter(List.of(), List.of("a"))),
                () -> raise(failAndAckOthers(List.of())),
                () -> raise(failAndReplayOthers(List.of())));
    }

    @Test
    void aRefusalKeepsTheCause() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> raise(deadLetterAndReplayOthers(cause)))
                .withCause(cause);
    }

    @Test
    void nullsAreRefused() {
        refused(
                "must not be null",
                () -> raise(deadLetterAndReplayOthers((Object[]) null)),
                () -> raise(deadLetterAndAckOthers("a", null)),
                () -> raise(deadLetter(null, List.of())),
                () -> raise(deadLetter(List.of("a"), null)),
                () -> raise(deadLetter(List.of("a"), Arrays.asList("b", null))),
                () -> raise(failAndAckOthers(null)),
                () -> raise(failAndAckOthers(List.of(new ItemFailure(null, cause)))),
                () -> raise(failAndAckOthers(List.of(new ItemFailure("a", null)))));
    }

    @Test
    void aThrowableIsNoItem() {
        refused(
                "A Throwable is not an item",
                () -> raise(deadLetterAndReplayOthers("a", cause)),
                () -> raise(deadLetterAndAckOthers("a", cause)),
                () -> raise(deadLetter(List.of(cause), List.of())),
                () -> raise(deadLetter(List.of("a"), List.of(cause))),
                () -> raise(failAndAckOthers(List.of(new ItemFailure(cause, cause)))));
    }

    @Test
    void anIndexStartsAtZero() {
        assertThat(index(0).value()).isZero();
        refused("starts at 0", () -> index(-1));
    }

    private static void raise(ApplyItemException exception) {
        throw exception;
    }

    private static void refused(String message, ThrowingCallable... calls) {
        for (ThrowingCallable call : calls) {
            assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
        }
    }
}
