package io.messagingfailure.habits;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.DISCARDED;
import static io.messagingfailure.test.Fate.HANDLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;

class ValidationTest extends HabitsTest {

    interface Export {}

    record Order(
            @Min(1) int quantity,

            @Size(max = 3, message = "${validatedValue} is too long")
            String code,

            @NotBlank(groups = Export.class) String country) {}

    static class Plain implements Consumer<List<Order>> {

        @Override
        @BatchHandler(topics = "overriding")
        public void accept(@Valid List<Order> orders) {}

        @BatchHandler(topics = "elements")
        void elements(List<@Valid Order> orders) {}

        @BatchHandler(topics = "orderArray")
        void array(@Valid Order[] orders) {}

        @BatchHandler(topics = "one")
        void one(@Valid Order order) {}

        @BatchHandler(topics = "records")
        void records(@Valid List<ConsumerRecord<String, Order>> records) {}

        @BatchHandler(topics = "record")
        void record(ConsumerRecord<String, @Valid Order> record) {}

        @BatchHandler(topics = "baskets")
        void baskets(List<List<@Valid Order>> baskets) {}

        @BatchHandler(topics = "exports")
        void exports(@Validated(Export.class) List<Order> orders) {}

        @BatchHandler(name = "lenient", topics = "lenient")
        void lenient(@Valid Order order) {}

        @BatchHandler(topics = "unchecked")
        void unchecked(Order order) {}
    }

    static class Constrained {
        @BatchHandler(topics = "names")
        void names(List<ConsumerRecord<@Size(max = 1) String, @NotBlank String>> names) {}
    }

    @Validated
    static class Proxied {
        @BatchHandler(topics = "proxied")
        public void list(@Valid List<Order> orders) {}

        @BatchHandler(topics = "proxiedRecords")
        public void records(List<ConsumerRecord<String, @Valid Order>> records) {}

        @BatchHandler(topics = "proxiedNames")
        public void names(@Size(max = 2) List<@NotBlank String> names) {}
    }

    @Import({Plain.class, Constrained.class, Proxied.class})
    static class Beans {
        @Bean
        static MethodValidationPostProcessor methodValidation() {
            return new MethodValidationPostProcessor();
        }

        @Bean
        FailureRuleCustomizer lenientRule() {
            return rules -> rules.forHandler("lenient")
                    .on(ConstraintViolationException.class)
                    .discard();
        }
    }

    private static final Order VALID = new Order(1, "ok", "");
    private static final Order NONE = new Order(0, "ok", "DE");

    @ParameterizedTest
    @ValueSource(
            strings = {"overriding", "elements", "orderArray", "one", "records", "record", "proxied", "proxiedRecords"})
    @ExtendWith(OutputCaptureExtension.class)
    void eachInvalidItemIsADeadLetterAtOnceWithItsOwnViolation(String topic, CapturedOutput output) {
        var sent = messaging.sendBatch(topic, List.of(VALID, NONE, VALID, new Order(1, "secret", "")));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(HANDLED, DEAD_LETTERED, HANDLED, DEAD_LETTERED);
        assertThat(sent.get(1).runs()).isEqualTo(1);
        assertThat(sent.get(1).deadLetter().failure().message())
                .startsWith("quantity: ")
                .doesNotContain("code");
        assertThat(sent.get(3).deadLetter().failure().exceptionType())
                .isEqualTo(ConstraintViolationException.class.getName());
        assertThat(output).doesNotContain("secret");
    }

    @Test
    void aRunOfInvalidItemsIsNoOutage() {
        assertThat(messaging.sendBatch("elements", Collections.nCopies(30, NONE)))
                .extracting(SentMessage::fate)
                .containsOnly(DEAD_LETTERED);
    }

    @Test
    void aPayloadThatIsAListIsCheckedInside() {
        assertThat(messaging.sendBatch("baskets", List.of(List.of(VALID), List.of(VALID, NONE))))
                .extracting(SentMessage::fate)
                .containsExactly(HANDLED, DEAD_LETTERED);
    }

    @Test
    void constraintsOnKeysAndValuesAreCheckedAndATombstoneHasNothingToCascadeTo() {
        assertThat(messaging.sendBatch(
                        "names", List.of("ann", " ", TestMessage.of("bob").key("long"))))
                .extracting(SentMessage::fate)
                .containsExactly(HANDLED, DEAD_LETTERED, DEAD_LETTERED);
        assertThat(messaging.send("records", TestMessage.tombstone("k")).fate()).isEqualTo(HANDLED);
    }

    @Test
    void aConstraintOnTheBatchBlamesNoItem() {
        assertThat(messaging.sendBatch("proxiedNames", List.of("a", "b", " ", "c", "d")))
                .extracting(SentMessage::fate)
                .containsExactly(HANDLED, HANDLED, DEAD_LETTERED, HANDLED, HANDLED);
    }

    @Test
    void groupsAndRulesApplyAndNothingIsCheckedUnasked() {
        assertThat(messaging.sendBatch("exports", List.of(VALID, NONE)))
                .extracting(SentMessage::fate)
                .containsExactly(DEAD_LETTERED, HANDLED);
        assertThat(messaging.send("lenient", NONE).fate()).isEqualTo(DISCARDED);
        assertThat(messaging.send("unchecked", NONE).fate()).isEqualTo(HANDLED);
    }
}
