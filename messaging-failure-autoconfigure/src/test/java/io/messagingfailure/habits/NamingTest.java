package io.messagingfailure.habits;

import static io.messagingfailure.ApplyItemException.index;
import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.HANDLED;
import static io.messagingfailure.test.Fate.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

/** No record gets the fate of another. */
class NamingTest extends HabitsTest {

    static class Handlers {

        Consumer<List<String>> script;

        @Autowired
        Rows rows;

        @BatchHandler(name = "inside", topics = "inside")
        void inside(List<String> texts) {
            script.accept(texts);
        }

        @BatchHandler(name = "outside", topics = "outside")
        void outside(List<String> texts) {
            script.accept(texts);
        }

        @BatchHandler(name = "array", topics = "array")
        void array(long[] numbers) {
            Arrays.sort(numbers);
            Arrays.stream(numbers).filter(number -> number > 0).forEach(rows::insert);
            if (numbers[0] < 0) {
                throw ApplyItemException.deadLetterAndAckOthers(index(0));
            }
        }
    }

    @Autowired
    Handlers handlers;

    static Stream<Consumer<List<String>>> rearrangements() {
        return Stream.of(Collections::sort, Collections::reverse, texts -> texts.remove("skip"));
    }

    @ParameterizedTest
    @MethodSource("rearrangements")
    void anIndexIntoARearrangedListBlamesNoOtherItem(Consumer<List<String>> rearrange) {
        handlers.script = texts -> {
            rearrange.accept(texts);
            texts.stream().filter(text -> text.startsWith("good")).forEach(rows::insert);
            if (texts.contains("bad")) {
                throw new IllegalStateException(ApplyItemException.deadLetterAndAckOthers(index(texts.indexOf("bad"))));
            }
        };

        var sent = messaging.sendBatch("inside", List.of("skip", "good 1", "bad", "good 2"));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(HANDLED, HANDLED, DEAD_LETTERED, HANDLED);
        assertThat(rows.all()).containsExactlyInAnyOrder("good 1", "good 2");
    }

    @Test
    void anIndexIntoASortedArrayBlamesNoOtherItem() {
        var sent = messaging.sendBatch("array", List.of(2000, -1000, 1000));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(HANDLED, DEAD_LETTERED, HANDLED);
        assertThat(rows.all()).containsExactlyInAnyOrder("1000", "2000");
    }

    @Test
    void anIndexNeedsNoSecondCallWhereItsItemHasNotMoved() {
        var sent = messaging.sendBatch("array", List.of(-1000, 2000, 1000));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(DEAD_LETTERED, HANDLED, HANDLED);
        assertThat(sent).extracting(SentMessage::runs).containsOnly(1);
    }

    @Test
    void anAcknowledgedIndexIsDoubtedToo() {
        handlers.script = texts -> {
            Collections.reverse(texts);
            if (texts.size() == 3) {
                rows.insert(texts.get(0));
                throw ApplyItemException.fail(List.of(new ItemFailure(index(1), new Busy())), List.of(index(0)));
            }
            texts.forEach(rows::insert);
        };

        messaging.sendBatch("inside", List.of("a", "b", "c"));

        assertThat(rows.all()).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void failSettlesWhatItNamesAndRunsTheRestAgain() {
        handlers.script = texts -> {
            List<String> done = new ArrayList<>();
            for (String text : texts) {
                if (text.equals("rejected") || text.equals("unlucky")) {
                    var cause = text.equals("rejected") ? new Rejected() : new IllegalStateException();
                    throw ApplyItemException.fail(List.of(new ItemFailure(text, cause)), done);
                }
                rows.insert(text);
                done.add(text);
            }
        };

        var sent = messaging.sendBatch(
                "inside",
                List.of(
                        "first",
                        keyed("a", "rejected"),
                        keyed("a", "next"),
                        keyed("b", "unlucky"),
                        keyed("b", "held")));

        assertThat(sent)
                .extracting(SentMessage::fate)
                .containsExactly(HANDLED, DEAD_LETTERED, HANDLED, WAITING, WAITING);
        assertThat(sent.get(0).runs()).isEqualTo(1);
        assertThat(rows.all()).containsExactly("first", "next");
    }

    @Test
    void anItemCannotBothFailAndBeAcknowledged() {
        handlers.script = texts -> {
            throw ApplyItemException.fail(List.of(new ItemFailure(texts.get(0), new Rejected())), texts);
        };

        SentMessage sent = messaging.send("inside", "both");
        messaging.finishRetries();

        assertThat(sent.deadLetter().failure().message()).contains("both failed and acknowledged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"inside", "outside"})
    void aLaterMessageOfAFailedKeyIsNeverOneOfTheOthers(String topic) {
        handlers.script = texts -> {
            boolean fails = texts.contains("A");
            texts.stream().filter(text -> !fails || text.equals("other")).forEach(rows::insert);
            if (fails) {
                throw ApplyItemException.failAndAckOthers(List.of(new ItemFailure(index(0), new Rejected())));
            }
        };

        var sent = messaging.sendBatch(topic, List.of(keyed("k", "A"), keyed("k", "B"), keyed("j", "other")));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(DEAD_LETTERED, HANDLED, HANDLED);
        assertThat(rows.all()).containsExactlyInAnyOrder("B", "other");
    }

    private static TestMessage keyed(String key, String value) {
        return TestMessage.of(value).key(key);
    }
}
