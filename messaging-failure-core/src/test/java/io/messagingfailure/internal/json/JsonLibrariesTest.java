package io.messagingfailure.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.time.Instant;
import java.util.Date;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/** Which mapper is used, and what is special to Jackson 2. What both refuse is in the handlers' decoding tests. */
class JsonLibrariesTest {

    record Person(String firstName) {}

    @JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class)
    record Annotated(String firstName) {}

    @JsonDeserialize(builder = Built.Builder.class)
    record Built(int size) {
        static final class Builder {
            private int size;

            public Builder withSize(int given) {
                size = given;
                return this;
            }

            public Built build() {
                return new Built(size);
            }
        }
    }

    static final class Parcel {
        @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.EXTERNAL_PROPERTY, property = "kind")
        @JsonSubTypes(@JsonSubTypes.Type(value = Person.class, name = "person"))
        public Object content;

        public String note;
    }

    /** A subclass with no {@code copy()}, as applications write them. */
    private static final class SnakeMapper extends ObjectMapper {
        private static final long serialVersionUID = 1L;

        SnakeMapper() {
            setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
            disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        }
    }

    private static ObjectMapper forXml() {
        return new ObjectMapper(new JsonFactory() {
            @Override
            public String getFormatName() {
                return "XML";
            }
        });
    }

    /** A name that begins with "primary" marks its bean so. */
    @SuppressWarnings("unchecked")
    private static GenericApplicationContext beans(Object... namesAndMappers) {
        GenericApplicationContext context = new GenericApplicationContext();
        for (int i = 0; i < namesAndMappers.length; i += 2) {
            String name = (String) namesAndMappers[i];
            Object mapper = namesAndMappers[i + 1];
            context.registerBean(
                    name,
                    (Class<Object>) mapper.getClass(),
                    () -> mapper,
                    bean -> bean.setPrimary(name.startsWith("primary")));
        }
        context.refresh();
        return context;
    }

    private static String written(Object... namesAndMappers) {
        return new String(JsonLibraries.of(beans(namesAndMappers)).write(new Person("Ann")), UTF_8);
    }

    private static Object read(JsonLibrary library, Class<?> type, String json) {
        return library.strictReader(ResolvableType.forClass(type)).read(json.replace('\'', '"'));
    }

    @Test
    void aJackson2BeanIsUsedUnlessThereIsOneOfJackson3() {
        assertThat(written("two", new SnakeMapper())).contains("first_name");
        assertThat(written("two", new SnakeMapper(), "three", new JsonMapper())).contains("firstName");
        assertThat(JsonLibraries.passesOverJackson2(beans("two", new SnakeMapper(), "three", new JsonMapper())))
                .isTrue();
        assertThat(JsonLibraries.passesOverJackson2(beans("two", new SnakeMapper())))
                .isFalse();
    }

    @Test
    void ofSeveralThePrimaryOneIsUsedAndOneForAnotherFormatNever() {
        assertThat(written("other", new ObjectMapper(), "primary", new SnakeMapper()))
                .contains("first_name");
        assertThat(written("primaryXml", forXml(), "json", new SnakeMapper())).contains("first_name");
        assertThatExceptionOfType(UnsuitableMapperException.class)
                .isThrownBy(() -> written("one", new ObjectMapper(), "other", new SnakeMapper()))
                .withMessageContainingAll("several ObjectMapper beans", "one, other", "@Primary");
        assertThatExceptionOfType(UnsuitableMapperException.class)
                .isThrownBy(
                        () -> written("primaryXml", forXml(), "one", new ObjectMapper(), "other", new SnakeMapper()))
                .withMessageContaining("another format");
    }

    @Test
    void jackson2ReadsWithItsOwnAnnotations() {
        JsonLibrary library = JsonLibraries.of(beans("two", new SnakeMapper()));

        assertThat(read(library, Annotated.class, "{'first-name':'Ann'}")).isEqualTo(new Annotated("Ann"));
        assertThat(read(library, Built.class, "{'size':2}")).isEqualTo(new Built(2));
        assertThat(((Parcel) read(library, Parcel.class, "{'kind':'person','content':{'first_name':'Ann'}}")).content)
                .isEqualTo(new Person("Ann"));
        assertThatExceptionOfType(MisfitException.class).isThrownBy(() -> read(library, Built.class, "{'length':2}"));
        assertThatExceptionOfType(MisfitException.class).isThrownBy(() -> read(library, Parcel.class, "{'length':2}"));
    }

    @Test
    void theApplicationsJackson2MapperStaysAsItWas() throws Exception {
        ObjectMapper mapper = new SnakeMapper();
        JsonLibrary library = JsonLibraries.of(beans("two", mapper));

        assertThatRuntimeException()
                .isThrownBy(() -> read(library, Integer.class, "2.9"))
                .withMessageContaining("spring.jackson2.deserialization.accept-float-as-int=true");
        assertThat(read(library.cuttingFractions(), Integer.class, "2.9")).isEqualTo(2);
        assertThatRuntimeException().isThrownBy(() -> read(library, Integer.class, "2.9"));

        assertThat(mapper.readValue("2.9", Integer.class)).isEqualTo(2);
        assertThat(mapper.readValue("\"2026-02-30\"", Date.class)).isEqualTo(Instant.parse("2026-03-02T00:00:00Z"));
    }

    @Test
    void withNoBeanJackson2IsSetUpAsByBoot() {
        record Event(Instant at) {}
        JsonLibrary library =
                Jackson2Library.finder("spring.jackson").standard().get();

        assertThat(library.write(new Event(Instant.EPOCH))).asString(UTF_8).contains("1970-01-01T00:00:00Z");
        assertThat(read(library, Event.class, "{'at':0,'more':1}")).isEqualTo(new Event(Instant.EPOCH));
    }

    @ParameterizedTest
    @CsvSource({"{},true", "[1],true", "1,false", "'',false", "{} more,false", "{,false"})
    void bothKnowAContainer(String text, boolean container) {
        assertThat(Jackson2Library.isContainer(text.getBytes(UTF_8))).isEqualTo(container);
        assertThat(Jackson3Library.isContainer(text.getBytes(UTF_8))).isEqualTo(container);
    }
}
