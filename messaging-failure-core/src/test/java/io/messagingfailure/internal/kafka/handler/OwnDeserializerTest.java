package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.JSON;
import static io.messagingfailure.internal.kafka.handler.Fixture.ORDER;
import static io.messagingfailure.internal.kafka.handler.Fixture.consumerRecord;
import static io.messagingfailure.internal.kafka.handler.Fixture.failure;
import static io.messagingfailure.internal.kafka.handler.Fixture.header;
import static io.messagingfailure.internal.kafka.handler.Fixture.item;
import static io.messagingfailure.internal.kafka.handler.Fixture.raw;
import static io.messagingfailure.internal.kafka.handler.Fixture.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.handler.Fixture.Order;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DelegatingByTopicDeserializer;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import tools.jackson.core.JacksonException;

@SuppressWarnings("ThreadPriorityCheck")
class OwnDeserializerTest {

    private static final byte[] FORTY_TWO = {0, 0, 0, 0, 0, 0, 0, 42};

    private final Fixture fixture = new Fixture();

    /** Notes what is done to it. */
    static class Spy implements Deserializer<Object> {
        final List<String> events = new ArrayList<>();

        @Override
        public void configure(Map<String, ?> config, boolean isKey) {
            events.add("configure " + config.get("flavour"));
        }

        @Override
        public Object deserialize(String topic, byte[] data) {
            return "spied";
        }

        @Override
        public void close() {
            events.add("close");
        }
    }

    @Test
    void onlyTheBuiltInDecodingRunsOnAnotherThreadWhichEndsWithTheLane() throws Exception {
        InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        CompletableFuture<String> inherited = new CompletableFuture<>();
        try (MethodHandler builtIn = orders()) {
            tenant.set("acme");
            builtIn.decodingExecutor().execute(() -> {
                inherited.complete(tenant.get());
                thread.complete(Thread.currentThread());
            });
        }
        thread.get().join();

        assertThat(inherited.get()).isNull();
        assertThat(fixture.instance(new Spy()).handler(new Sink<Object>() {}).decodingExecutor())
                .isNull();
    }

    private MethodHandler orders() {
        return fixture.handler(new Sink<Order>() {});
    }

    @Test
    void typeHeadersStillWorkWhenARecordIsDecodedAgain() {
        MethodHandler handler = fixture.property("value.deserializer", JacksonJsonDeserializer.class.getName())
                .property("spring.json.trusted.packages", Order.class.getPackageName())
                .handler(new Sink<Object>() {});
        Envelope envelope = text(null, JSON, header("__TypeId__", Order.class.getName()));

        assertThat(item(handler, envelope).argument()).isEqualTo(ORDER);
        assertThat(item(handler, envelope).argument()).isEqualTo(ORDER);
    }

    @Test
    void binaryKeysAndValuesAreRead() {
        MethodHandler handler = fixture.property("key.deserializer", LongDeserializer.class)
                .property("value.deserializer", LongDeserializer.class)
                .handler(new Sink<ConsumerRecord<Long, Long>>() {});

        var record = consumerRecord(handler, raw(FORTY_TWO, FORTY_TWO));
        Decoded.Undecodable failure = failure(handler, raw(FORTY_TWO, new byte[3]));

        assertThat(List.of(record.key(), record.value())).isEqualTo(List.of(42L, 42L));
        assertThat(failure.cause()).isInstanceOf(SerializationException.class);
        assertThat(failure.ownDeserializer()).isTrue();
    }

    @Test
    void aPlainHandlerNeverDecodesTheKey() {
        fixture.property("key.deserializer", LongDeserializer.class);

        assertThat(item(orders(), text("no long", JSON)).argument()).isEqualTo(ORDER);
    }

    @Test
    void aDeserializerGetsACopyOfTheBytes() {
        Envelope envelope = text(null, "v");
        MethodHandler handler = fixture.instance(new ByteBufferDeserializer()).handler(new Sink<ByteBuffer>() {});

        ((ByteBuffer) item(handler, envelope).argument()).put((byte) 0);

        assertThat(envelope).isEqualTo(text(null, "v"));
    }

    @Test
    void anInstanceBeatsTheFactorysPropertyButNotTheHandlers() {
        fixture.property("value.deserializer", "no.such.Deserializer").instance(new Spy());
        assertThat(item(fixture.handler(new Sink<Object>() {}), raw(null, FORTY_TWO))
                        .argument())
                .isEqualTo("spied");

        fixture.override("value.deserializer", LongDeserializer.class.getName());
        assertThat(item(fixture.handler(new Sink<Object>() {}), raw(null, FORTY_TWO))
                        .argument())
                .isEqualTo(42L);
    }

    @Test
    void aSharedInstanceKeepsTheApplicationsSettingsAndStaysOpen() {
        Spy spy = new Spy();
        fixture.instance(spy).property("flavour", "application").override("flavour", "handler");

        orders().close();

        assertThat(spy.events).containsExactly("configure application");
    }

    @Test
    void anInstanceIsLeftUnconfiguredIfTheFactorySaysSo() {
        Spy spy = new Spy();
        fixture.instance(spy).factory.setConfigureDeserializers(false);

        orders().close();

        assertThat(spy.events).isEmpty();
    }

    @Test
    void suppliedInstancesGetTheHandlersSettingsAndAreClosed() {
        List<Spy> made = new ArrayList<>();
        fixture.override("flavour", "handler").factory.setValueDeserializerSupplier(() -> {
            made.add(new Spy());
            return made.get(made.size() - 1);
        });

        orders().close();

        assertThat(made.get(0).events).containsExactly("configure handler", "close");
        assertThat(made).allMatch(spy -> spy.events.contains("close"));
    }

    @Test
    void lanesTakeTurnsOnASharedInstance() {
        StringBuilder scratch = new StringBuilder();
        fixture.instance((topic, data) -> {
            scratch.setLength(0);
            scratch.append(new String(data, UTF_8));
            Thread.yield();
            return scratch.toString();
        });

        List<CompletableFuture<Boolean>> lanes = Stream.of("a", "b", "c")
                .map(name -> {
                    MethodHandler lane = fixture.handler(new Sink<String>() {});
                    return CompletableFuture.supplyAsync(
                            () -> IntStream.range(0, 300)
                                    .allMatch(i -> item(lane, text(null, name))
                                            .argument()
                                            .equals(name)),
                            task -> new Thread(task).start());
                })
                .toList();

        assertThat(lanes).allMatch(CompletableFuture::join);
    }

    static Stream<Deserializer<?>> errorHandling() {
        Deserializer<Order> down = (topic, data) -> {
            throw new IllegalStateException("registry", new ConnectException());
        };
        return Stream.of(
                new ErrorHandlingDeserializer<>(down),
                new ErrorHandlingDeserializer<>(new ErrorHandlingDeserializer<>(down)),
                new DelegatingByTopicDeserializer(
                        Map.of(Pattern.compile("orders"), new ErrorHandlingDeserializer<>(down)), new Spy()));
    }

    @ParameterizedTest
    @MethodSource("errorHandling")
    void errorHandlingDeserializerGivesTheRealCauseAndNoTombstone(Deserializer<?> deserializer) {
        fixture.instance(deserializer).skipTombstones();

        for (Handler handler : List.of(orders(), fixture.handler(new Sink<ConsumerRecord<String, Order>>() {}))) {
            Decoded.Undecodable failure = failure(handler, text("k", JSON));
            assertThat(failure.cause()).hasMessage("registry").hasCauseInstanceOf(ConnectException.class);
            assertThat(failure.ownDeserializer()).isTrue();
        }
    }

    @Test
    void jacksonsFailureSurvivesErrorHandlingDeserializer() {
        fixture.instance(new ErrorHandlingDeserializer<>(new JacksonJsonDeserializer<>(Order.class)));

        assertThat(failure(orders(), text(null, "{\"id\":[]}")).cause()).hasCauseInstanceOf(JacksonException.class);
    }

    @Test
    void errorHandlingDeserializerByPropertyStandsForItsDelegate() {
        fixture.property("value.deserializer", ErrorHandlingDeserializer.class)
                .property(ErrorHandlingDeserializer.VALUE_DESERIALIZER_CLASS, StringDeserializer.class);
        assertThat(item(orders(), text(null, JSON)).argument()).isEqualTo(ORDER);

        fixture.property(ErrorHandlingDeserializer.VALUE_DESERIALIZER_CLASS, LongDeserializer.class.getName());
        assertThat(failure(orders(), text(null, JSON)).cause()).isInstanceOf(SerializationException.class);
    }

    @Test
    void theSubstituteOfAFailedDeserializationFunctionIsHandled() {
        var deserializer = new ErrorHandlingDeserializer<>(new JacksonJsonDeserializer<>(Order.class));
        deserializer.setFailedDeserializationFunction(failed -> ORDER);
        fixture.instance(deserializer);

        assertThat(item(orders(), text(null, "{")).argument()).isSameAs(ORDER);
    }

    @Test
    void nullIsNoTombstoneAndAProducersFailureHeaderIsIgnored() {
        fixture.instance((topic, data) -> null).skipTombstones();
        Envelope envelope = text(null, "secret", header(KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER, "old"));

        assertThat(failure(orders(), envelope).cause())
                .hasMessageContaining("returned null for a value of 6 bytes")
                .hasMessageNotContaining("secret");
    }

    @Test
    void aResultOfTheWrongTypeNamesBothTypes() {
        fixture.instance(new Spy());

        Decoded.Undecodable failure = failure(orders(), text(null, JSON));

        assertThat(failure.cause())
                .hasMessageContainingAll("java.lang.String", Order.class.getName())
                .hasMessageNotContaining("spied");
        assertThat(failure.ownDeserializer()).isFalse();
    }

    @Test
    void anErrorIsAFailureLikeAnyOther() {
        fixture.instance((topic, data) -> {
            throw new StackOverflowError();
        });

        assertThat(failure(orders(), text(null, JSON)).cause()).isInstanceOf(StackOverflowError.class);
    }

    @ParameterizedTest
    @CsvSource({
        "no.such.Deserializer, no.such.Deserializer",
        "java.lang.String, java.lang.String",
        "org.springframework.kafka.support.serializer.ErrorHandlingDeserializer, No delegate"
    })
    void aDeserializerThatCannotBeSetUpIsRefused(String name, String fault) {
        fixture.property("value.deserializer", name);

        assertThatThrownBy(this::orders)
                .isInstanceOf(InvalidHandlerException.class)
                .hasMessageContainingAll("value deserializer", fault);
    }
}
