package io.messagingfailure.habits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.kafka.support.KafkaHeaders;

class DeliveryHeadersTest extends HabitsTest {

    static class Handlers {

        final List<ConsumerRecord<String, String>> seen = new ArrayList<>();

        @BatchHandler(name = "headers", topics = "headers")
        void handle(List<ConsumerRecord<String, String>> records) {
            seen.addAll(records);
            for (var record : records) {
                switch (record.value()) {
                    case "busy" -> throw new Busy();
                    case "rejected" -> throw new Rejected();
                    case "broken" -> throw new IllegalStateException();
                    default -> {}
                }
            }
        }
    }

    @Autowired
    Handlers handlers;

    @BeforeEach
    void forget() {
        handlers.seen.clear();
    }

    private List<Integer> attemptsOf(String value) {
        List<Integer> attempts = new ArrayList<>();
        handlers.seen.stream()
                .filter(record -> record.value().equals(value))
                .forEach(record -> record.headers()
                        .headers(KafkaHeaders.DELIVERY_ATTEMPT)
                        .forEach(header ->
                                attempts.add(ByteBuffer.wrap(header.value()).getInt())));
        return attempts;
    }

    @Test
    void retriesInPlaceAndScheduledOnesCount() {
        messaging.send("headers", "busy");
        messaging.finishRetries();

        assertThat(attemptsOf("busy")).startsWith(1, 2, 3, 4).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void bisectingDoesNotCount() {
        messaging.sendBatch("headers", List.of("fine", "broken"));
        messaging.finishRetries();

        assertThat(attemptsOf("fine")).containsExactly(1, 1);
        assertThat(attemptsOf("broken")).containsExactly(1, 1, 2, 3, 4);
    }

    @Test
    void aFailureThatAnOutageExcusedStillShows() {
        messaging.sendBatch("headers", Collections.nCopies(10, "broken"));
        handlers.seen.clear();

        messaging.advance(Duration.ofMinutes(1));

        assertThat(attemptsOf("broken")).isNotEmpty().allMatch(attempt -> attempt > 1);
    }

    @Test
    void aReplayNamesItsDeadLetterAndNothingIsStored(@Autowired DeadLetters deadLetters) {
        SentMessage sent = messaging.send("headers", TestMessage.of("rejected").header("own", "1"));
        long id = sent.deadLetter().id();

        deadLetters.replay(Selection.of(id), "ada");
        messaging.run();

        assertThat(handlers.seen)
                .extracting(record -> record.headers().lastHeader("messaging_replay"))
                .map(header -> header == null ? "none" : new String(header.value(), UTF_8))
                .containsExactly("none", Long.toString(id));
        assertThat(attemptsOf("rejected")).containsExactly(1, 2);
        assertThat(sent.deadLetter().envelope().headers())
                .extracting(Header::name)
                .containsExactly("own");
    }

    @Test
    void headersFromKafkaDoNotPassForOurs() {
        messaging.send(
                "headers",
                TestMessage.of("fine")
                        .header("messaging_replay", "7")
                        .header(KafkaHeaders.DELIVERY_ATTEMPT, new byte[] {0, 0, 0, 9}));

        assertThat(attemptsOf("fine")).containsExactly(1);
        assertThat(handlers.seen.get(0).headers().headers("messaging_replay")).isEmpty();
    }
}
