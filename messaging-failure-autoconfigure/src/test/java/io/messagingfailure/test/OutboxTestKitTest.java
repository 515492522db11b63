package io.messagingfailure.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.outbox.Outbox;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(
        classes = OutboxTestKitTest.App.class,
        properties = {
            "spring.main.web-application-type=none",
            "spring.kafka.consumer.group-id=shop",
            "spring.kafka.producer.properties.max.request.size=5000",
            "management.tracing.sampling.probability=1",
            "messaging.handlers.orders.dead-letter.topic=orders-dlt",
            "messaging.handlers.loose.batch.transactional=false"
        })
@AutoConfigureTestMessaging
@Timeout(30)
class OutboxTestKitTest {

    record Accepted(String id) {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class App {

        @Autowired
        Outbox outbox;

        @Autowired
        TransactionTemplate transactions;

        @BatchHandler(name = "orders", topics = "orders")
        void orders(List<String> ids) {
            List<String> invalid =
                    ids.stream().filter(id -> id.equals("invalid")).toList();
            ids.stream()
                    .filter(id -> !invalid.contains(id))
                    .forEach(id -> outbox.send("accepted", id, new Accepted(id)));
            if (!invalid.isEmpty()) {
                throw ApplyItemException.deadLetterAndAckOthers(invalid);
            }
        }

        @BatchHandler(name = "loose", topics = "loose")
        void loose(String text) {
            if (text.equals("bare")) {
                outbox.send("accepted", text, null);
            } else {
                transactions.executeWithoutResult(status -> outbox.send("accepted", text, null));
            }
        }
    }

    @Autowired
    TestMessaging messaging;

    @RepeatedTest(2)
    void anOrderEmitsAnEventAndEachTestStartsWithNone() {
        messaging.send("orders", "o-1");

        assertThat(messaging.published("accepted"))
                .extracting(record -> record.value(Accepted.class))
                .containsExactly(new Accepted("o-1"));
    }

    @Test
    void aScalarKeyIsBareTextAndReadsBackAsItsType(@Autowired Outbox outbox, @Autowired TransactionTemplate request) {
        UUID id = new UUID(1, 2);
        request.executeWithoutResult(status -> {
            outbox.send("scalars", id, null);
            outbox.send("scalars", 7L, null);
        });

        List<PublishedRecord> records = messaging.published("scalars");
        assertThat(records).map(PublishedRecord::key).containsExactly(id.toString(), "7");
        assertThat(records.get(0).key(UUID.class)).isEqualTo(id);
        assertThat(records.get(1).key(Long.class)).isEqualTo(7L);
    }

    @Test
    void acknowledgedItemsKeepTheirEventsAndADeadLetterHasItsCopy() {
        SentMessage invalid =
                messaging.sendBatch("orders", List.of("o-1", "invalid", "o-2")).get(1);

        assertThat(invalid.runs()).isOne();
        assertThat(messaging.published("accepted")).map(PublishedRecord::key).containsExactly("o-1", "o-2");
        assertThat(messaging.published("accepted"))
                .map(record -> record.header(Outbox.MESSAGE_ID))
                .doesNotContainNull()
                .doesNotHaveDuplicates();
        assertThat(messaging.published("orders-dlt"))
                .map(PublishedRecord::value)
                .containsExactly("invalid");
    }

    @Test
    void aRecordThatIsTooLargeIsTheFailureOfItsMessageAlone() {
        SentMessage large = messaging
                .sendBatch("orders", List.of("o-1", "x".repeat(5_000), "o-2"))
                .get(1);
        messaging.finishRetries();

        assertThat(large.deadLetter().failure().exceptionType()).endsWith("RecordTooLargeException");
        assertThat(messaging.published("accepted")).map(PublishedRecord::key).containsExactly("o-1", "o-2");
    }

    @Test
    void aHandlerOutsideTheLanesTransactionNeedsOneOfItsOwnAndItsTraceTravels() {
        String trace = "0af7651916cd43dd8448eb211c80319c";
        SentMessage bare = messaging.send("loose", "bare");
        messaging.send(
                "loose", TestMessage.of("wrapped").header("traceparent", "00-" + trace + "-b7ad6b7169203331-01"));
        messaging.finishRetries();

        assertThat(bare.deadLetter().failure().message()).contains("needs a transaction", "batch.transactional");
        assertThat(messaging.published("accepted")).singleElement().satisfies(record -> {
            assertThat(record.value()).isNull();
            assertThat(record.header("traceparent")).contains(trace);
        });
    }
}
