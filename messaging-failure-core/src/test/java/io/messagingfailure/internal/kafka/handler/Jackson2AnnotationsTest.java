package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.item;
import static io.messagingfailure.internal.kafka.handler.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class Jackson2AnnotationsTest {

    @JsonNaming(SnakeCaseStrategy.class)
    record Old(String firstName) {}

    record Nested(Map<String, List<Optional<Old>>> deep, Nested next) {}

    record OnProperty(
            @JsonDeserialize(as = LinkedList.class) List<String> lines) {}

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonNaming(SnakeCaseStrategy.class)
    @interface Snake {}

    @Snake
    static class Base {}

    static class Inheriting extends Base {
        public String firstName;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Created.class))
    interface Event {}

    record Created(Old customer) implements Event {}

    @JsonDeserialize(as = Created.class)
    interface Abstract {}

    @JsonNaming(SnakeCaseStrategy.class)
    @tools.jackson.databind.annotation.JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Both(String firstName) {}

    @JsonSerialize
    record Harmless(String first_name, @JsonIgnore Old ignored) {}

    private final Fixture fixture = new Fixture();

    static Stream<Sink<?>> ignored() {
        return Stream.of(
                new Sink<Old>() {},
                new Sink<Nested>() {},
                new Sink<OnProperty>() {},
                new Sink<Inheriting>() {},
                new Sink<Event>() {},
                new Sink<Abstract>() {},
                new Sink<ConsumerRecord<Old, String>>() {});
    }

    @ParameterizedTest
    @MethodSource("ignored")
    void anAnnotationThatJackson3WouldIgnoreIsRefused(Sink<?> sink) {
        assertThatExceptionOfType(InvalidHandlerException.class)
                .isThrownBy(() -> fixture.handler(sink))
                .withMessageContaining("Jackson 2's @Json")
                .withMessageContaining("Jackson2AnnotationsTest$")
                .satisfies(e -> assertThat(e.action()).contains("tools.jackson.databind.annotation.Json"));
    }

    @Test
    void oneThatChangesNothingIsAccepted() {
        assertThat(read(new Sink<Both>() {})).isEqualTo(new Both("Ann"));
        assertThat(read(new Sink<Harmless>() {})).isEqualTo(new Harmless("Ann", null));

        fixture.mapper(JsonMapper.builder().addMixIn(Old.class, Both.class));
        assertThat(read(new Sink<Old>() {})).isEqualTo(new Old("Ann"));
        fixture.mapper(JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE));
        assertThat(read(new Sink<Old>() {})).isEqualTo(new Old("Ann"));
    }

    private Object read(Sink<?> sink) {
        return item(fixture.handler(sink), text(null, "{\"first_name\":\"Ann\"}"))
                .argument();
    }
}
