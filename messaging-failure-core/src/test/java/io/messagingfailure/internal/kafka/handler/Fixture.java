package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Builds a {@link MethodHandler} on Boot's default consumer settings. */
final class Fixture {

    static final String JSON = "{\"id\":1,\"customer\":\"ann\"}";
    static final Order ORDER = new Order(1, "ann");

    record Order(long id, String customer) {}

    /** Stands in for a handler of any type, as {@code new Sink<Order>() {}}. */
    static class Sink<T> {
        final List<T> received = new ArrayList<>();

        void handle(List<T> items) {
            received.addAll(items);
        }
    }

    final DefaultKafkaConsumerFactory<Object, Object> factory = new DefaultKafkaConsumerFactory<>(
            Map.of("key.deserializer", StringDeserializer.class, "value.deserializer", StringDeserializer.class));
    private final Map<String, Object> overrides = new HashMap<>();
    private Selectors selectors = Selectors.NONE;
    private boolean skipTombstones;
    private final Jackson jackson;
    private Object mapper;

    Fixture() {
        this(Jackson.THREE);
    }

    Fixture(Jackson jackson) {
        this.jackson = jackson;
        mapper(JsonMapper.builder(), jackson2());
    }

    /** The Jackson 2 mapper that Boot makes. */
    static com.fasterxml.jackson.databind.json.JsonMapper.Builder jackson2() {
        return com.fasterxml.jackson.databind.json.JsonMapper.builder()
                .addModules(new Jdk8Module(), new JavaTimeModule())
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    }

    /** Makes it the application's only mapper. */
    void mapper(JsonMapper.Builder settings) {
        mapper = settings.build();
    }

    /** Takes the same settings for each library. */
    void mapper(JsonMapper.Builder three, com.fasterxml.jackson.databind.json.JsonMapper.Builder two) {
        mapper = jackson == Jackson.THREE ? three.build() : two.build();
    }

    Fixture property(String name, Object value) {
        factory.updateConfigs(Map.of(name, value));
        return this;
    }

    Fixture override(String name, Object value) {
        overrides.put(name, value);
        return this;
    }

    @SuppressWarnings("unchecked")
    Fixture instance(Deserializer<?> values) {
        factory.setValueDeserializer((Deserializer<Object>) values);
        return this;
    }

    Fixture selectors(String coalesceBy, String deduplicateBy, String groupBy) {
        selectors = new Selectors(coalesceBy, deduplicateBy, groupBy);
        return this;
    }

    Fixture skipTombstones() {
        skipTombstones = true;
        return this;
    }

    MethodHandler handler(Sink<?> sink) {
        return handler(handlerMethod(sink, method(Sink.class, "handle")));
    }

    MethodHandler handler(HandlerMethod method) {
        Map<String, Object> config = new HashMap<>(factory.getConfigurationProperties());
        config.putAll(overrides);
        return MethodHandler.create(
                method,
                factory,
                config,
                overrides.keySet(),
                () -> JsonLibraries.of(new StaticListableBeanFactory(Map.of("mapper", mapper))),
                selectors,
                skipTombstones,
                Fixture.class.getClassLoader());
    }

    static HandlerMethod handlerMethod(Object bean, Method method) {
        return HandlerMethod.of(
                bean, AopProxyUtils.ultimateTargetClass(bean), method, new DefaultListableBeanFactory());
    }

    static Method method(Class<?> type, String name) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> method.getName().equals(name) && !method.isBridge())
                .findFirst()
                .orElseThrow();
    }

    static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    static Header header(String name, String value) {
        return new Header(name, bytes(value));
    }

    static Envelope text(String key, String value, Header... headers) {
        return raw(bytes(key), bytes(value), headers);
    }

    static Envelope raw(byte[] key, byte[] value, Header... headers) {
        return new Envelope("orders", 2, 7, 1000, false, key, value, List.of(headers));
    }

    static Decoded.Item item(Handler handler, Envelope envelope) {
        Decoded decoded = handler.decode(envelope);
        assertThat(decoded).isInstanceOf(Decoded.Item.class);
        return (Decoded.Item) decoded;
    }

    static ConsumerRecord<?, ?> consumerRecord(Handler handler, Envelope envelope) {
        return (ConsumerRecord<?, ?>) item(handler, envelope).argument();
    }

    static Decoded.Undecodable failure(Handler handler, Envelope envelope) {
        Decoded decoded = handler.decode(envelope);
        assertThat(decoded).isInstanceOf(Decoded.Undecodable.class);
        return (Decoded.Undecodable) decoded;
    }

    /** Decodes the payloads and calls the method with them. */
    static void deliver(HandlerMethod method, String... payloads) throws Throwable {
        try (MethodHandler handler = new Fixture().handler(method)) {
            handler.handle(Stream.of(payloads)
                    .map(payload -> item(handler, text("k", payload)))
                    .toList());
        }
    }
}
