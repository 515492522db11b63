package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.support.TestDatabase;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** What can be observed of calls that run on worker threads. */
class ParallelTracesTest {

    static class Singles extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}", parallelism = "3")
        void handle(ConsumerRecord<String, String> record) throws Exception {
            run(List.of(record));
        }
    }

    @Test
    void eachCallIsCountedInFlightAndHasItsOwnProducersTraceInTheMdc() {
        try (Scenario s = new Scenario(TestDatabase.H2)) {
            Map<String, String> traces = new ConcurrentHashMap<>();
            Gate gate = s.gate();
            s.withHandler(Singles.class).script(delivery -> {
                traces.put(delivery.values().get(0), MDC.get("traceId"));
                gate.pass();
            });
            s.send(Stream.of("a", "b", "c", "d", "e")
                    .map(digit -> traced(s, digit))
                    .toList());
            Gauge inFlight = s.start()
                    .getBean(MeterRegistry.class)
                    .get("messaging.calls.in.flight")
                    .gauge();

            eventually(() -> assertThat(traces).hasSize(3));
            assertThat(inFlight.value()).isEqualTo(3);

            gate.open();
            s.send("untraced");
            s.awaitSettled(6);
            eventually(() -> assertThat(inFlight.value()).isZero());
            String fresh = traces.remove("untraced");
            assertThat(fresh).hasSize(32).isNotIn(traces.values());
            assertThat(traces)
                    .hasSize(5)
                    .allSatisfy((digit, trace) -> assertThat(trace).isEqualTo(digit.repeat(32)));
        }
    }

    private static ProducerRecord<byte[], byte[]> traced(Scenario s, String digit) {
        ProducerRecord<byte[], byte[]> record = s.record(0, digit, digit);
        record.headers()
                .add("traceparent", ("00-" + digit.repeat(32) + "-" + digit.repeat(16) + "-01").getBytes(UTF_8));
        return record;
    }
}
