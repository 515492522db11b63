package io.messagingfailure.test;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.DISCARDED;
import static io.messagingfailure.test.Fate.DUPLICATE;
import static io.messagingfailure.test.Fate.HANDLED;
import static io.messagingfailure.test.Fate.SKIPPED;
import static io.messagingfailure.test.Fate.WAITING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.ScriptedHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest(
        classes = TestMessagingTest.App.class,
        properties = {
            "spring.main.web-application-type=none",
            "spring.kafka.consumer.group-id=shop",
            "messaging.dead-letter.topic=never-published",
            "messaging.handlers.held.dead-letter.hold-key=true",
            "messaging.handlers.held.dead-letter.on-bypass=stop-application",
            "messaging.handlers.events.batch.tombstones=skip",
            "messaging.handlers.events.batch.max-wait=2s"
        })
@AutoConfigureTestMessaging
@Timeout(20)
class TestMessagingTest {

    record Order(int id, boolean valid) {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class App {

        final ScriptedHandler script = new ScriptedHandler();
        final List<ConsumerRecord<String, String>> records = new ArrayList<>();
        boolean refusesDeadLetters;

        @Autowired
        JdbcTemplate jdbc;

        @BatchHandler(name = "orders", topics = "orders")
        void orders(List<Order> orders) {
            orders.forEach(order -> jdbc.update("insert into applied values (?)", order.id()));
            List<Order> invalid =
                    orders.stream().filter(order -> !order.valid()).toList();
            if (!invalid.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(invalid);
            }
        }

        @BatchHandler(
                name = "texts",
                topics = {"texts", "shared"})
        void texts(List<String> texts) {
            script.handle(texts);
        }

        @BatchHandler(name = "held", topics = "held")
        void held(List<String> texts) {
            script.handle(texts);
        }

        @BatchHandler(name = "events", topics = "events", deduplicateBy = "header:id", coalesceBy = "key")
        void events(List<String> texts) {
            script.handle(texts);
        }

        @BatchHandler(name = "audit", topicPattern = "shared|audit-.*", groupId = "audit")
        void audit(List<ConsumerRecord<String, String>> batch) {
            records.addAll(batch);
        }

        @KafkaListener(topics = "other")
        void listen(String text) {}

        @Bean
        NewTopic topic() {
            return new NewTopic("other", 1, (short) 1);
        }

        @Bean
        FailureRuleCustomizer rules() {
            return ScriptedHandler.rules();
        }

        @Bean
        DeadLetterInterceptor interceptor() {
            return letter -> {
                if (refusesDeadLetters) {
                    throw new IllegalStateException();
                }
                return letter;
            };
        }
    }

    private static ServerSocketChannel broker;

    @Autowired
    TestMessaging messaging;

    @Autowired
    App app;

    @Autowired
    JdbcTemplate jdbc;

    @DynamicPropertySource
    static void brokerThatNobodyMayCall(DynamicPropertyRegistry properties) throws IOException {
        broker = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        broker.configureBlocking(false);
        properties.add(
                "spring.kafka.bootstrap-servers",
                () -> "127.0.0.1:" + broker.socket().getLocalPort());
    }

    @AfterAll
    static void nothingConnectedToKafka() throws IOException {
        try (ServerSocketChannel closing = broker) {
            assertThat(closing.accept()).isNull();
        }
    }

    @BeforeEach
    void resetTheApplicationsOwnState() {
        jdbc.execute("create table if not exists applied (id int)");
        jdbc.update("delete from applied");
        app.script.mended = false;
        app.refusesDeadLetters = false;
        app.records.clear();
    }

    @Test
    void aPoisonBatchRollsBackAndRunsAgainWithoutItsPoison() {
        var sent = messaging.sendBatch("orders", List.of(new Order(1, true), new Order(2, false), new Order(3, true)));

        assertThat(sent)
                .extracting(SentMessage::fate, SentMessage::runs)
                .containsExactly(tuple(HANDLED, 2), tuple(DEAD_LETTERED, 1), tuple(HANDLED, 2));
        assertThat(sent.get(1).deadLetter().envelope().value()).asString().isEqualTo("{\"id\":2,\"valid\":false}");
        assertThat(jdbc.queryForList("select id from applied", Integer.class)).containsExactly(1, 3);
        assertThatThrownBy(sent.get(0)::deadLetter).hasMessageContaining("HANDLED after 2 runs");
    }

    @Test
    void bytesGoThroughTheRealDecoder() {
        var sent = messaging.sendBatch(
                "orders", List.of(new byte[] {'{'}, TestMessage.tombstone("k"), "{\"id\":1,\"valid\":true}"));

        assertThat(sent)
                .extracting(SentMessage::fate, SentMessage::runs)
                .containsExactly(tuple(DEAD_LETTERED, 0), tuple(DEAD_LETTERED, 0), tuple(HANDLED, 1));
    }

    @Test
    void keysHeadersAndTombstonesReachAHandlerOfRecords() {
        messaging.send("audit-1", TestMessage.tombstone("k").header("a", "1").header("a", null));

        assertThat(app.records).singleElement().satisfies(record -> {
            assertThat(record.key()).isEqualTo("k");
            assertThat(record.value()).isNull();
            assertThat(record.timestamp()).isEqualTo(messaging.now().toEpochMilli());
            assertThat(record.headers()).extracting(header -> header.value()).startsWith(new byte[] {'1'}, null);
        });
    }

    @Test
    void retriesHappenWhenTheClockReachesThemAndTheKeyWaits() {
        SentMessage failing = messaging.send("texts", TestMessage.of("opaque").key("k"));
        SentMessage next = messaging.send("texts", TestMessage.of("fine").key("k"));

        messaging.advance(ofMillis(999));
        assertThat(failing.runs()).isEqualTo(1);
        messaging.advance(ofMillis(1));
        assertThat(failing.runs()).isEqualTo(2);
        assertThat(List.of(failing, next)).extracting(SentMessage::fate).containsOnly(WAITING);

        messaging.advance(ofSeconds(20));
        assertThat(failing.deadLetter().attempts()).isEqualTo(4);
        assertThat(next.fate()).isEqualTo(HANDLED);
    }

    @Test
    void finishingRetriesMovesTheClockJustFarEnough() {
        Instant start = messaging.now();
        var sent = messaging.sendBatch("texts", List.of("opaque", "stale", "fine"));

        messaging.finishRetries();

        assertThat(sent).extracting(SentMessage::fate).containsExactly(DEAD_LETTERED, DISCARDED, HANDLED);
        assertThat(messaging.now()).isEqualTo(start.plusSeconds(1 + 4 + 16));
    }

    @Test
    void duplicatesTombstonesAndSupersededMessagesHaveTheirFates() {
        TestMessage event = TestMessage.of("fine").header("id", "1");
        var sent = messaging.sendBatch(
                "events",
                List.of(
                        event,
                        event,
                        TestMessage.tombstone("t"),
                        TestMessage.of("old").key("k"),
                        TestMessage.of("stale").key("k")));

        assertThat(sent)
                .extracting(SentMessage::fate)
                .containsExactly(HANDLED, DUPLICATE, SKIPPED, DISCARDED, DISCARDED);
        assertThat(sent.get(3).runs()).isZero();

        messaging.advance(ofDays(8));
        assertThat(messaging.send("events", event).fate()).isEqualTo(HANDLED);
    }

    @Test
    void aBypassEndsTheRunAndTheHandlerResumesWithTime() {
        SentMessage sent = messaging.send("texts", "down");
        messaging.finishRetries();

        assertThat(sent.fate()).isEqualTo(WAITING);
        assertThat(sent.runs()).isEqualTo(1);
        assertThat(messaging.status("texts").state()).isEqualTo(HandlerState.PAUSED);

        app.script.mended = true;
        messaging.advance(ofSeconds(1));
        assertThat(sent.fate()).isEqualTo(HANDLED);
    }

    @Test
    void aSuspensionEndsTheRunAndTheHandlerResumesWithTime() {
        var sent = messaging.sendBatch("texts", Collections.nCopies(30, "opaque"));
        messaging.finishRetries();

        assertThat(messaging.status("texts").state()).isEqualTo(HandlerState.SUSPENDED);
        assertThat(sent).extracting(SentMessage::fate).containsOnly(WAITING);

        app.script.mended = true;
        messaging.advance(ofMinutes(1));
        assertThat(sent).extracting(SentMessage::fate).containsOnly(HANDLED);
    }

    @Test
    void aHeldKeyEndsTheRun() {
        var sent = messaging.sendBatch(
                "held",
                List.of(
                        TestMessage.of("opaque").key("k"),
                        TestMessage.of("fine").key("k")));
        messaging.finishRetries();

        assertThat(sent).extracting(SentMessage::fate).containsExactly(DEAD_LETTERED, WAITING);
    }

    @Test
    void aDeadLetterThatCannotBeWrittenEndsTheRun() {
        app.refusesDeadLetters = true;
        SentMessage sent = messaging.send("orders", new Order(1, false));
        messaging.finishRetries();
        assertThat(sent.fate()).isEqualTo(WAITING);

        app.refusesDeadLetters = false;
        messaging.finishRetries();
        assertThat(sent.fate()).isEqualTo(DEAD_LETTERED);
    }

    @Test
    void theClockDrivesAReplayWithARate(@Autowired DeadLetters deadLetters) {
        List<SentMessage> sent = messaging.sendBatch("texts", Collections.nCopies(8, "opaque"));
        messaging.finishRetries();
        app.script.mended = true;

        deadLetters.replay(Selection.all().withRate(2), "test");
        messaging.advance(ofMillis(1_900));
        assertThat(sent).filteredOn(message -> message.fate() == HANDLED).hasSize(4);
        messaging.finishRetries();
        assertThat(sent).extracting(SentMessage::fate).containsOnly(HANDLED);
    }

    @Test
    void aReplayReturnsAsTheSameDeadLetterOrIsHandled(@Autowired DeadLetters deadLetters) {
        SentMessage sent = messaging.send("texts", "opaque");
        messaging.finishRetries();
        long id = sent.deadLetter().id();

        deadLetters.replay(Selection.of(id), "test");
        messaging.run();
        assertThat(sent.fate()).isEqualTo(WAITING);
        messaging.finishRetries();
        assertThat(sent.deadLetter().id()).isEqualTo(id);

        app.script.mended = true;
        deadLetters.replay(Selection.of(id), "test");
        messaging.run();
        assertThat(sent.fate()).isEqualTo(HANDLED);
        assertThat(sent.runs()).isEqualTo(4 + 4 + 1);
        assertThat(deadLetters.count(DeadLetterFilter.ANY).total()).isZero();
    }

    @Test
    void operatorsPauseAndResumeWithoutKafka(@Autowired Handlers handlers) {
        handlers.pause("texts", "test");
        SentMessage paused = messaging.send("texts", "fine");
        SentMessage stopped = messaging.send("held", "down");
        assertThat(handlers.show("texts").pause()).isNotNull();
        assertThat(List.of(paused, stopped)).extracting(SentMessage::fate).containsOnly(WAITING);

        app.script.mended = true;
        handlers.resume("texts", "test");
        handlers.resume("held", "test");
        messaging.run();
        assertThat(List.of(paused, stopped)).extracting(SentMessage::fate).containsOnly(HANDLED);
    }

    @RepeatedTest(2)
    void nothingRemainsOfAnEarlierTest() {
        assertThat(jdbc.queryForObject("select count(*) from messaging_test_dead_letter", Long.class))
                .isZero();
        assertThat(messaging.now()).isBeforeOrEqualTo(Instant.now());
        assertThat(messaging.status("held").state()).isEqualTo(HandlerState.RUNNING);
        assertThat(messaging
                        .send("events", TestMessage.of("fine").header("id", "1"))
                        .fate())
                .isEqualTo(HANDLED);
        assertThat(messaging
                        .send("orders", new Order(1, false))
                        .deadLetter()
                        .envelope()
                        .offset())
                .isZero();

        messaging.advance(ofHours(1));
        messaging.send("texts", "opaque");
        messaging.send("held", "down");
        assertThat(messaging.status("held").state()).isEqualTo(HandlerState.STOPPED);
    }

    @Test
    void eachReaderOfATopicHasItsOwnFate() {
        SentMessage sent = messaging.send("shared", "stale");

        assertThat(sent.forHandler("texts").fate()).isEqualTo(DISCARDED);
        assertThat(sent.forHandler("audit").fate()).isEqualTo(HANDLED);
        assertThatIllegalStateException().isThrownBy(sent::fate).withMessageContaining("forHandler");
    }

    @Test
    void aTopicThatNoHandlerReadsIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> messaging.send("order", "text"))
                .withMessageContainingAll("No handler reads the topic 'order'", "'orders' reads [orders]");
    }

    @Test
    @Transactional
    void aTransactionalTestIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> messaging.send("texts", "fine"))
                .withMessageContaining("Remove @Transactional");
    }
}
