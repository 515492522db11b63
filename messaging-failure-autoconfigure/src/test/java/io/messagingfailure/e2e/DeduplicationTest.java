package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

class DeduplicationTest {

    static class TwoLanes extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}", concurrency = "2", deduplicateBy = "key")
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void anIdThatArrivesOnTwoLanesAtOnceIsAppliedOnce() {
        try (Scenario s = new Scenario(POSTGRESQL, 2).withHandler(TwoLanes.class)) {
            Gate gate = s.gate();
            s.script(delivery -> {
                        delivery.writeAll();
                        gate.pass();
                    })
                    .start();
            eventually(() -> assertThat(s.app.count("messaging_position")).isEqualTo(2));
            eventually(() -> assertThat(s.members())
                    .hasSize(2)
                    .allMatch(member -> member.assignment().topicPartitions().size() == 1));

            s.send(List.of(s.record(0, "id", "order"), s.record(1, "id", "order")));
            eventually(() -> assertThat(s.calls).hasSize(2));
            gate.open();

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("order");
            assertThat(s.deadValues()).isEmpty();
        }
    }
}
