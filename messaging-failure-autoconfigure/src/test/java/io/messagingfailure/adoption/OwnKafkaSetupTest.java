package io.messagingfailure.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;

/** Handlers on the consumer factories, deserializers and properties that an application already has. */
class OwnKafkaSetupTest {

    record Created(int id) {}

    record Cancelled(int id) {}

    static class Recorder {
        final List<Object> handled = new CopyOnWriteArrayList<>();
        final List<Object> failed = new CopyOnWriteArrayList<>();
        final Set<String> threads = ConcurrentHashMap.newKeySet();
        volatile boolean broken;

        @BatchHandler(
                name = "#{'rec' + 'order'}",
                topics = "${topics:${topic}}",
                topicPattern = "${pattern:}",
                concurrency = "#{${lanes:1} * 1}",
                autoStartup = "${start:true}",
                consumerFactory = "${factory:}",
                properties = "${override:fetch.min.bytes=1}")
        void handle(ConsumerRecord<Object, Object> record) {
            if (broken) {
                failed.add(record.value());
                throw new IllegalStateException();
            }
            threads.add(Thread.currentThread().getName());
            handled.add(record.value());
        }
    }

    static class TwoFactories {
        @Bean
        ConsumerFactory<String, String> first() {
            return factory((topic, bytes) -> "first");
        }

        @Bean
        ConsumerFactory<String, String> second() {
            return factory((topic, bytes) -> "second");
        }
    }

    private final Recorder recorder = new Recorder();
    private final TestApplication app = new TestApplication(TestDatabase.H2, 2)
            .bean("recorder", recorder)
            .with("messaging.dead-letter.max-retries=1", "messaging.dead-letter.backoff.initial=10ms");

    @AfterEach
    void close() {
        app.close();
    }

    @Test
    void typeHeadersChooseTheClassThroughRetryAndReplay() {
        TestKafka.send(List.of(typed("created", "{\"id\":1}"), typed("cancelled", "{\"id\":2}")));
        app.with(
                "spring.kafka.consumer.value-deserializer=" + JacksonJsonDeserializer.class.getName(),
                "spring.kafka.consumer.properties.spring.json.type.mapping=created:" + Created.class.getName()
                        + ",cancelled:" + Cancelled.class.getName());

        failTwiceAndReplay(new Created(1), new Cancelled(2));
    }

    @Test
    void theFactorysInstanceReadsABinaryFormatThroughRetryAndReplay() {
        TestKafka.send(List.of(binary(new byte[] {0, -1}), binary(new byte[] {-128, 7})));
        app.bean(
                "own",
                factory((topic, bytes) -> new Created(ByteBuffer.wrap(bytes).getShort())));

        failTwiceAndReplay(new Created(255), new Created(-32761));
    }

    @Test
    void aHandlerNamesAnotherFactory() {
        TestKafka.send(app.topic, "k", "text");
        app.source(TwoFactories.class).with("factory=second").start();

        await().untilAsserted(() -> assertThat(recorder.handled).containsExactly("second"));
    }

    @Test
    void aHandlersPropertiesBeatTheFactorys() {
        TestKafka.send(List.of(integer(7)));
        String group = TestKafka.uniqueName("other");
        app.bean("own", factory((topic, bytes) -> "instance"))
                .with(
                        "override=value.deserializer=" + IntegerDeserializer.class.getName(),
                        "messaging.handlers.recorder.properties.group.id=" + group)
                .start();

        await().until(() -> TestKafka.committedOffset(group, app.topic, 0) == 1);
        assertThat(recorder.handled).containsExactly(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anErrorHandlingDeserializerTurnsNoCorruptRecordIntoATombstone(boolean instance) {
        TestKafka.send(List.of(binary(new byte[] {1}), binary(null), integer(7)));
        if (instance) {
            app.bean("own", factory(new ErrorHandlingDeserializer<>(new IntegerDeserializer())));
        } else {
            app.with(
                    "spring.kafka.consumer.value-deserializer=" + ErrorHandlingDeserializer.class.getName(),
                    "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                            + IntegerDeserializer.class.getName());
        }
        app.start();

        await().until(() -> app.count("messaging_dead_letter") == 1 && recorder.handled.size() == 2);
        assertThat(recorder.handled).containsExactly(null, 7);
        assertThat(app.jdbc.queryForObject("select root_cause_type from messaging_dead_letter", String.class))
                .endsWith("SerializationException");
    }

    @Test
    void aPatternFindsATopicThatAppearsLater() {
        TestKafka.send(app.topic, "k", "1");
        app.with("topics=", "pattern=" + app.topic + "(\\.[a-z]+)?", "override=metadata.max.age.ms=200")
                .start();
        await().until(() -> recorder.handled.size() == 1);

        TestKafka.broker().createTopic(app.topic + ".late", 1);
        TestKafka.send(app.topic + ".late", "k", "2");

        await().untilAsserted(() -> assertThat(recorder.handled).containsExactly(1, 2));
    }

    @Test
    void twoLanesShareThePartitions() {
        app.with("lanes=2", "override=heartbeat.interval.ms=100").start();

        await().until(() -> {
            TestKafka.send(Stream.of(0, 1)
                    .map(partition -> new ProducerRecord<byte[], byte[]>(app.topic, partition, null, new byte[] {'1'}))
                    .toList());
            return recorder.threads.size() == 2;
        });
        assertThat(recorder.threads).containsExactlyInAnyOrder("recorder-lane-0", "recorder-lane-1");
    }

    @Test
    void withoutAutoStartupAHandlerWaitsToBeStarted() {
        TestKafka.send(app.topic, "k", "1");
        ConfigurableApplicationContext context = app.with("start=false").start();
        assertThat(context.getBean(HandlerRunners.class).all())
                .extracting(HandlerRunner::status)
                .containsExactly(Status.NOT_STARTED);

        context.getBean(Handlers.class).start("recorder");

        await().untilAsserted(() -> assertThat(recorder.handled).containsExactly(1));
    }

    private void failTwiceAndReplay(Object first, Object second) {
        recorder.broken = true;
        DeadLetters deadLetters = app.start().getBean(DeadLetters.class);
        await().until(() -> app.count("messaging_dead_letter") == 2);
        assertThat(recorder.failed).containsExactlyInAnyOrder(first, first, second, second);

        recorder.broken = false;
        deadLetters.replay(Selection.all(), "test");

        await().until(() -> app.count("messaging_dead_letter") == 0);
        assertThat(recorder.handled).containsExactly(first, second);
    }

    private static <T> DefaultKafkaConsumerFactory<String, T> factory(Deserializer<T> values) {
        return new DefaultKafkaConsumerFactory<>(
                Map.of("bootstrap.servers", TestKafka.bootstrapServers(), "fetch.max.wait.ms", 50),
                new StringDeserializer(),
                values);
    }

    private ProducerRecord<byte[], byte[]> typed(String type, String json) {
        ProducerRecord<byte[], byte[]> record = binary(json.getBytes(UTF_8));
        record.headers().add("__TypeId__", type.getBytes(UTF_8));
        return record;
    }

    private ProducerRecord<byte[], byte[]> integer(int value) {
        return binary(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
    }

    private ProducerRecord<byte[], byte[]> binary(byte[] value) {
        return new ProducerRecord<>(app.topic, 0, null, value);
    }
}
