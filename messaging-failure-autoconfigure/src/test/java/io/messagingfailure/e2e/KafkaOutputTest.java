package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.support.TestKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a handler sends with a transactional {@code KafkaTemplate}. Each call sends its own number. */
class KafkaOutputTest {

    private final String output = TestKafka.newTopic("output", 1);

    @Test
    @Execution(CONCURRENT)
    void theOutputOfACallThatRollsBackIsAborted() {
        assertOutput(
                delivery -> {
                    throw new IllegalStateException();
                },
                "call 2");
    }

    @Test
    @Execution(CONCURRENT)
    void aCallWhoseKafkaCommitFailsRunsAgain() {
        assertOutput(this::spoilKafkaTransaction, "call 2");
    }

    @Test
    @Execution(CONCURRENT)
    void aKafkaTransactionThatACallbackSpoilsFailsTheCallToo() {
        assertOutput(
                delivery -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        spoilKafkaTransaction(delivery);
                    }
                }),
                "call 2");
    }

    @Test
    @Execution(CONCURRENT)
    void nothingIsPublishedForACallThatBreaksADeferredConstraint() {
        assertOutput(delivery -> delivery.jdbc().update("insert into checked_late values (1), (1)"), "call 2");
    }

    private void spoilKafkaTransaction(Delivery delivery) {
        assertThat(catchThrowable(() -> send(delivery, "x".repeat(2 << 20)))).isNotNull();
    }

    @SuppressWarnings("unchecked")
    private void send(Delivery delivery, String value) {
        KafkaTemplate<String, String> template = delivery.context().getBean(KafkaTemplate.class);
        template.send(output, value).join();
    }

    private void assertOutput(Consumer<Delivery> endOfFirstCall, String... expected) {
        Map<String, Object> config =
                Map.of("bootstrap.servers", TestKafka.bootstrapServers(), "isolation.level", "read_committed");
        try (Scenario s = new Scenario(POSTGRESQL);
                var reader = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            s.jdbc.execute("create table checked_late (n int unique deferrable initially deferred)");
            s.with("spring.kafka.producer.transaction-id-prefix=" + s.group + "-")
                    .script(delivery -> {
                        delivery.writeAll();
                        send(delivery, "call " + s.calls.size());
                        if (s.calls.size() == 1) {
                            endOfFirstCall.accept(delivery);
                        }
                    });
            s.send("order");
            s.start();
            s.awaitSettled(1);

            List<String> read = new ArrayList<>();
            reader.assign(List.of(new TopicPartition(output, 0)));
            reader.seekToBeginning(reader.assignment());
            eventually(() -> {
                reader.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.value()));
                assertThat(read).containsExactly(expected);
            });
            assertThat(s.applied()).containsExactly("order");
        }
    }
}
