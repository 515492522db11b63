package io.messagingfailure.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.PublishedRecord;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import io.messagingfailure.test.TestMessaging;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

/** What becomes of an adopted listener's failures, in the test kit. */
@SpringBootTest(
        classes = AdoptedFailuresTest.App.class,
        properties = {
            "spring.main.web-application-type=none",
            "spring.kafka.consumer.group-id=shop",
            "messaging.listeners.adopt=*",
            "messaging.handlers.asked.batch.transactional=true"
        })
@AutoConfigureTestMessaging
class AdoptedFailuresTest {

    static class Rejected extends RuntimeException {}

    record Order(@Positive int amount) {}

    static class Rows {
        final List<String> calls = new ArrayList<>();
        final List<String> interceptions = new ArrayList<>();
        final JdbcTemplate jdbc;
        boolean mended;
        BiConsumer<List<ConsumerRecord<String, String>>, Acknowledgment> script;

        Rows(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        /** Writes first, and then fails for some texts. */
        void write(String text) {
            calls.add(text);
            jdbc.update("insert into adopted (text) values (?)", text);
            if (text.startsWith("rejected") && !mended) {
                throw new Rejected();
            } else if (text.startsWith("flaky") && !mended) {
                throw new IllegalStateException();
            }
        }

        void writeAll(List<String> texts) {
            for (int i = 0; i < texts.size(); i++) {
                try {
                    write(texts.get(i));
                } catch (Rejected e) {
                    throw new BatchListenerFailedException("failed", e, i);
                }
            }
        }

        List<String> all() {
            return jdbc.queryForList("select text from adopted order by id", String.class);
        }
    }

    static class Listeners {
        @Autowired
        private Rows rows;

        @KafkaListener(topics = "plain")
        void plain(String text) {
            rows.write(text);
        }

        @KafkaListener(id = "once", topics = "once", containerFactory = "own")
        @Transactional
        void once(String text) {
            rows.write(text);
        }

        @KafkaListener(id = "asked", topics = "asked")
        void asked(String text) {
            rows.write(text);
        }

        @KafkaListener(id = "batch", topics = "batch", batch = "true", containerFactory = "own")
        void batch(List<String> texts) {
            rows.writeAll(texts);
        }

        @KafkaListener(id = "batch-once", topics = "batch-once", batch = "true")
        @Transactional
        void batchOnce(List<String> texts) {
            rows.writeAll(texts);
        }

        @KafkaListener(id = "batch-apart", topics = "batch-apart", batch = "true")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void batchApart(List<String> texts) {
            rows.writeAll(texts);
        }

        @KafkaListener(id = "scripted", topics = "scripted", batch = "true", containerFactory = "own")
        void scripted(List<ConsumerRecord<String, String>> records, Acknowledgment acknowledgment) {
            records.forEach(record -> rows.calls.add(record.value()));
            rows.script.accept(records, acknowledgment);
        }

        @KafkaListener(id = "nacking", topics = "nacking", containerFactory = "own")
        void nacking(@Header(KafkaHeaders.DELIVERY_ATTEMPT) int attempt, Acknowledgment acknowledgment) {
            rows.calls.add("attempt " + attempt);
            acknowledgment.nack(Duration.ofMinutes(10));
        }

        @KafkaListener(
                id = "json",
                topics = "json",
                properties = {
                    "value.deserializer=org.springframework.kafka.support.serializer.ErrorHandlingDeserializer",
                    ErrorHandlingDeserializer.VALUE_DESERIALIZER_CLASS
                            + "=org.springframework.kafka.support.serializer.JacksonJsonDeserializer",
                    "spring.json.value.default.type=io.messagingfailure.adoption.AdoptedFailuresTest$Order"
                })
        void json(@Payload @Valid Order order) {
            rows.write(order.toString());
        }

        @KafkaListener(id = "replying", topics = "replying")
        @SendTo("replies")
        List<String> replying(String text) {
            rows.write(text);
            return List.of(text + "1", text + "2");
        }

        @KafkaListener(id = "replying-once", topics = "replying-once")
        @Transactional
        Message<String> replyingOnce(String text) {
            rows.write(text);
            return MessageBuilder.withPayload(text)
                    .setHeader(KafkaHeaders.TOPIC, text.equals("nowhere") ? null : "replies")
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @Import(Rows.class)
    static class App {
        @Bean
        Listeners listeners() {
            return new Listeners();
        }

        @Bean
        FailureRuleCustomizer rules() {
            return rules -> rules.on(Rejected.class).isolateBatchMembers();
        }

        @Bean
        LocalValidatorFactoryBean validator() {
            return new LocalValidatorFactoryBean();
        }

        @Bean
        KafkaListenerConfigurer validating(LocalValidatorFactoryBean validator) {
            return registrar -> registrar.setValidator(validator);
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> own(
                ConsumerFactory<Object, Object> consumers, Rows rows) {
            var factory = new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            factory.getContainerProperties().setDeliveryAttemptHeader(true);
            factory.setRecordFilterStrategy(record -> record.value().equals("filtered"));
            factory.setRecordInterceptor(new RecordInterceptor<>() {
                @Override
                public ConsumerRecord<Object, Object> intercept(
                        ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    if (record.value().equals("commits")) {
                        consumer.commitSync();
                    }
                    return record;
                }

                @Override
                public void failure(
                        ConsumerRecord<Object, Object> record, Exception failure, Consumer<Object, Object> consumer) {
                    rows.interceptions.add(failure.getCause().getClass().getSimpleName() + " with " + rows.all());
                }
            });
            return factory;
        }
    }

    @Autowired
    private TestMessaging messaging;

    @Autowired
    private Rows rows;

    @Autowired
    private DeadLetters deadLetters;

    @BeforeEach
    void reset() {
        rows.jdbc.execute("drop table if exists adopted; create table adopted (id serial, text varchar)");
        rows.calls.clear();
        rows.interceptions.clear();
        rows.mended = false;
    }

    private List<Fate> fates(String topic, Object... messages) {
        return messaging.sendBatch(topic, List.of(messages)).stream()
                .map(SentMessage::fate)
                .toList();
    }

    @Test
    void aFailureGoesThroughTheRulesToADeadLetterThatCanBeReplayed() {
        List<SentMessage> sent = messaging.sendBatch("plain", List.of("a", "b", "rejected", "c"));

        assertThat(rows.calls).containsExactly("a", "b", "rejected", "c");
        assertThat(rows.all()).as("nothing rolls back what it wrote").contains("rejected");
        assertThat(sent.get(2).deadLetter().handler()).isEqualTo("listeners-plain");
        assertThat(sent.get(2).deadLetter().failure().exceptionType()).isEqualTo(Rejected.class.getName());
        assertThat(sent.get(2).deadLetter().failure().frame()).endsWith("Rows.write");

        rows.mended = true;
        deadLetters.replay(Selection.all(), "ann");
        messaging.run();
        assertThat(sent).extracting(SentMessage::fate).containsOnly(Fate.HANDLED);
    }

    @Test
    void onlyItsOwnKeyWaitsForARetry() {
        messaging.sendBatch(
                "plain",
                List.of(
                        TestMessage.of("flaky").key("k"),
                        TestMessage.of("behind").key("k"),
                        TestMessage.of("other").key("j"),
                        TestMessage.of("more").key("j")));
        assertThat(rows.calls).containsExactly("flaky", "other", "more");

        rows.mended = true;
        messaging.finishRetries();
        assertThat(rows.calls).containsExactly("flaky", "other", "more", "flaky", "behind");
    }

    @Test
    void anOutageSuspendsIt() {
        messaging.sendBatch(
                "plain", IntStream.range(0, 30).mapToObj(i -> "flaky" + i).toList());
        messaging.advance(Duration.ofMinutes(1));

        assertThat(messaging.status("listeners-plain").state()).isEqualTo(HandlerState.SUSPENDED);
        assertThat(rows.jdbc.queryForObject("select count(*) from messaging_test_dead_letter", Long.class))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"once", "asked", "batch-once"})
    void inTheLanesTransactionEachWriteCommitsOnce(String topic) {
        assertThat(fates(topic, "a", "rejected", "b")).containsExactly(Fate.HANDLED, Fate.DEAD_LETTERED, Fate.HANDLED);
        assertThat(rows.all()).containsExactly("a", "b");
    }

    @Test
    void aTransactionalListenersWriteDoesNotCommitWithoutThePosition() {
        messaging.send("once", "a");
        rows.jdbc.update("update messaging_test_position set owner = 'another instance'");

        SentMessage fenced = messaging.send("once", "b");
        messaging.finishRetries();

        assertThat(fenced.runs()).isEqualTo(2);
        assertThat(rows.all()).containsExactly("a", "b");
    }

    @Test
    void anInterceptorHearsOfAFailureAfterTheRollback() {
        assertThat(fates("once", "filtered", "rejected")).containsExactly(Fate.HANDLED, Fate.DEAD_LETTERED);
        assertThat(rows.interceptions).containsExactly("Rejected with []");
    }

    @Test
    void anInterceptorThatUsesTheConsumerFailsItsRecordAndSaysWhy() {
        SentMessage sent = messaging.send("once", "commits");
        messaging.finishRetries();

        assertThat(sent.deadLetter().failure().message()).contains("'once' cannot use Consumer.commitSync");
        assertThat(rows.calls).isEmpty();
    }

    @Test
    void theIndexOfABatchFailureCountsWhatTheListenerGotAndNothingRunsTwice() {
        assertThat(fates("batch", "filtered", "a", "filtered", "rejected", "b"))
                .containsExactly(Fate.HANDLED, Fate.HANDLED, Fate.HANDLED, Fate.DEAD_LETTERED, Fate.HANDLED);
        assertThat(rows.calls).containsExactly("a", "rejected", "b");
    }

    @Test
    void earlierItemsRunAgainIfTheListenersOwnTransactionRolledBack() {
        assertThat(fates("batch-apart", "a", "rejected", "b"))
                .containsExactly(Fate.HANDLED, Fate.DEAD_LETTERED, Fate.HANDLED);
        assertThat(rows.all()).containsExactly("a", "b");
    }

    @Test
    void aBatchFailureThatNamesNothingRepeatsEachRecordOnlyOnce() {
        fates("batch", "a", "b", "c", "flaky", "d", "e", "f", "g", "h", "i");

        assertThat(String.join(" ", rows.calls)).isEqualTo("a b c flaky a b c flaky d e f g h i");
    }

    @ParameterizedTest
    @ValueSource(strings = {"record", "copy", "nack", "outside", "foreign", "sorted", "sorted record", "own index"})
    void howeverABatchNamesItsFailureOnlyThatRecordFailsAndNoneIsSkipped(String how) {
        List<String> done = new ArrayList<>();
        rows.script = (records, acknowledgment) -> {
            if (how.startsWith("sorted")) {
                records.sort((one, other) -> other.value().compareTo(one.value()));
            }
            for (int i = 0; i < records.size(); i++) {
                ConsumerRecord<String, String> record = records.get(i);
                if (!record.value().equals("b")) {
                    done.add(record.value());
                    continue;
                } else if (how.equals("nack")) {
                    acknowledgment.nack(i, Duration.ZERO);
                    return;
                }
                throw switch (how) {
                    case "record", "sorted record" -> new BatchListenerFailedException("", record);
                    case "copy" ->
                        new BatchListenerFailedException(
                                "", new ConsumerRecord<>("scripted", 0, record.offset(), "", ""));
                    case "foreign" ->
                        new BatchListenerFailedException("", new ConsumerRecord<>("elsewhere", 0, 0, "", ""));
                    case "outside" -> new BatchListenerFailedException("", 99);
                    case "own index" -> ApplyItemException.deadLetterAndReplayOthers(ApplyItemException.index(i));
                    default -> new BatchListenerFailedException("", i);
                };
            }
        };

        List<SentMessage> sent = messaging.sendBatch("scripted", List.of("filtered", "a", "b", "c", "d"));
        messaging.finishRetries();

        assertThat(sent)
                .extracting(SentMessage::fate)
                .containsExactly(Fate.HANDLED, Fate.HANDLED, Fate.DEAD_LETTERED, Fate.HANDLED, Fate.HANDLED);
        assertThat(done).contains("a", "c", "d");
        if (List.of("record", "copy", "nack").contains(how)) {
            assertThat(done).doesNotHaveDuplicates();
        }
    }

    @Test
    void aNackIsAFailureWhoseRetryWaitsAsLongAsItAsks() {
        SentMessage sent = messaging.send("nacking", "a");
        messaging.advance(Duration.ofMinutes(9));
        assertThat(rows.calls).containsExactly("attempt 1");

        messaging.finishRetries();
        assertThat(rows.calls).endsWith("attempt 4");
        assertThat(sent.deadLetter().failure().frame()).endsWith("Listeners.nacking");
    }

    @Test
    void anInvalidOrUndecodableRecordBecomesADeadLetter() {
        List<SentMessage> sent = messaging.sendBatch("json", List.of(new Order(-1), "{broken", new Order(1)));
        assertThat(sent.get(0).deadLetter().failure().exceptionType()).endsWith("MethodArgumentNotValidException");

        messaging.finishRetries();
        assertThat(sent.get(1).deadLetter().failure().exceptionType()).endsWith("SerializationException");
        assertThat(rows.all()).containsExactly("Order[amount=1]");
    }

    @Test
    void aReplyIsPublishedOnlyForARecordThatWasHandled() {
        fates("replying", "a", "rejected");
        fates("replying-once", "b", "rejected");

        assertThat(messaging.published("replies"))
                .extracting(PublishedRecord::value)
                .containsExactly("a1", "a2", "b");
    }

    @Test
    void aReplyThatCannotBeSentFailsItsRecord() {
        SentMessage sent = messaging.send("replying-once", "nowhere");
        messaging.finishRetries();

        assertThat(sent.deadLetter().failure().message()).contains("topic");
        assertThat(rows.all()).isEmpty();
    }
}
