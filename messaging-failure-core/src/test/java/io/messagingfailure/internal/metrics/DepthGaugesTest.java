package io.messagingfailure.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.StoreException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DepthGaugesTest {

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private Overview.Entry entry = new Overview.Entry(Status.RUNNING, 7L, 3, now.minusSeconds(90), 0);
    private int queries;
    private final DepthGauges gauges = new DepthGauges(registry, this::overview, () -> now);

    private Overview overview() {
        queries++;
        if (entry == null) {
            throw new OperationException(OperationException.Reason.UNAVAILABLE, "The database is away.", null);
        }
        return new Overview(null, null, Map.of("orders", entry));
    }

    @BeforeEach
    void register() {
        gauges.listenerFor(new HandlerInfo("orders", "shop", List.of("orders"), null, false));
    }

    private List<Double> scrape() {
        return Stream.of("messaging.dead.letter.depth", "messaging.inbox.depth", "messaging.inbox.age")
                .map(name -> registry.get(name).gauge().value())
                .toList();
    }

    private void runFor(int seconds) {
        for (int i = 0; i < seconds; i++) {
            gauges.runChunk();
            now = now.plusSeconds(1);
        }
    }

    @Test
    void aScrapeNeverQueriesButStartsTheCounting() {
        assertThat(scrape()).allMatch(value -> value.isNaN());
        assertThat(queries).isZero();

        runFor(1);
        assertThat(scrape()).containsExactly(7.0, 3.0, 90.0);
        assertThat(queries).isEqualTo(1);
    }

    @Test
    void itCountsOnlyWhileSomebodyReads() {
        runFor(600);
        assertThat(queries).isZero();

        scrape();
        runFor(3_600);
        assertThat(queries).isEqualTo(5 * 60 / 15);
        assertThat(scrape()).allMatch(value -> value.isNaN());
    }

    @Test
    void whatCannotBeCountedIsNotANumber() {
        entry = new Overview.Entry(Status.RUNNING, null, 0, null, 0);
        scrape();
        runFor(15);
        assertThat(scrape()).containsExactly(Double.NaN, 0.0, 0.0);

        entry = null;
        assertThatThrownBy(gauges::runChunk).isInstanceOf(StoreException.class);
        runFor(15);
        assertThat(scrape()).allMatch(value -> value.isNaN());
        assertThat(queries).isEqualTo(2);
    }
}
