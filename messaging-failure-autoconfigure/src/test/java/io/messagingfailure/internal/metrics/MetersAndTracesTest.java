package io.messagingfailure.internal.metrics;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.DeadLetterStoredEvent;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.HandlerStateChangedEvent;
import io.messagingfailure.deadletter.HandlerStateChangedEvent.State;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.ScriptedHandler;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import io.messagingfailure.test.TestMessaging;
import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micrometer.tracing.Tracer;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@SpringBootTest(
        classes = MetersAndTracesTest.App.class,
        properties = {
            "spring.main.web-application-type=none",
            "spring.kafka.consumer.group-id=shop",
            "management.tracing.sampling.probability=1",
            "management.tracing.baggage.remote-fields=tenant",
            "management.tracing.baggage.correlation.fields=tenant",
            "messaging.batch.tombstones=skip"
        })
@AutoConfigureTestMessaging
@Timeout(30)
class MetersAndTracesTest {

    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String SPAN = "b7ad6b7169203331";

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class App {

        final ScriptedHandler script = new ScriptedHandler();
        final InMemorySpanExporter spans = InMemorySpanExporter.create();
        final List<Object> events = new ArrayList<>();
        Runnable inCall = () -> {};
        Runnable inInterceptor = () -> {};
        Consumer<DeadLetter> onDeadLetter = letter -> {};

        @BatchHandler(name = "texts", topics = "texts", deduplicateBy = "header:id")
        void texts(List<String> texts) {
            inCall.run();
            script.handle(texts);
        }

        @BatchHandler(name = "single", topics = "single")
        void single(String text) {
            texts(List.of(text));
        }

        @BatchHandler(name = "idle", topics = "idle")
        void idle(List<String> texts) {}

        @Bean
        FailureRuleCustomizer rules() {
            return rules -> {
                ScriptedHandler.rules().customize(rules);
                rules.on(IllegalArgumentException.class).deadLetter();
            };
        }

        @Bean
        DeadLetterInterceptor interceptor() {
            return letter -> {
                inInterceptor.run();
                return letter;
            };
        }

        @Bean
        SpanProcessor inMemory() {
            return SimpleSpanProcessor.create(spans);
        }

        @EventListener
        void on(DeadLetterStoredEvent event) {
            onDeadLetter.accept(event.deadLetter());
        }

        @EventListener
        void on(HandlerStateChangedEvent event) {
            events.add(event);
        }
    }

    @Autowired
    TestMessaging messaging;

    @Autowired
    App app;

    @Autowired
    PrometheusMeterRegistry registry;

    @BeforeEach
    void forgetEarlierTests() {
        app.spans.reset();
        app.events.clear();
        app.script.mended = false;
        app.inCall = () -> {};
        app.inInterceptor = () -> {};
        app.onDeadLetter = letter -> {};
    }

    private Map<String, Double> counters(String handler) {
        return registry.getMeters().stream()
                .filter(meter -> meter.getId().getType() == Meter.Type.COUNTER
                        && handler.equals(meter.getId().getTag("handler")))
                .collect(Collectors.toMap(
                        meter -> meter.getId().getName(),
                        meter -> meter.measure().iterator().next().getValue()));
    }

    /** The JVM's own meters are left out, since a garbage collection may add one. */
    private Set<Meter.Id> meters() {
        return registry.getMeters().stream()
                .map(Meter::getId)
                .filter(id -> !id.getName().startsWith("jvm."))
                .collect(Collectors.toSet());
    }

    private Map<String, Integer> countedDuring(Runnable action) {
        Map<String, Double> before = counters("texts");
        action.run();
        Map<String, Integer> rises = new HashMap<>();
        counters("texts").forEach((name, now) -> rises.put(name, (int) (now - before.get(name))));
        rises.values().removeIf(rise -> rise == 0);
        return rises;
    }

    @Test
    void everyCounterExistsBeforeTheFirstMessage() {
        assertThat(counters("idle"))
                .hasSize(9)
                .allSatisfy((name, count) -> assertThat(count).isZero());
    }

    @Test
    void eachFateIsCountedOncePerMessage() {
        TestMessage twice = TestMessage.of("fine").header("id", "1");

        assertThat(countedDuring(() -> {
                    messaging.sendBatch(
                            "texts",
                            List.of("poison", twice, twice, "stale", "opaque", TestMessage.tombstone("k"), "fine"));
                    messaging.finishRetries();
                }))
                .isEqualTo(Map.of(
                        "messaging.handled", 2,
                        "messaging.retried", 3,
                        "messaging.dead.lettered", 2,
                        "messaging.discarded", 1,
                        "messaging.duplicates", 1,
                        "messaging.tombstones.skipped", 1));
    }

    @Test
    void aBypassIsCountedAndChangesTheState() {
        assertThat(countedDuring(() -> messaging.sendBatch("texts", List.of("down secret", "fine"))))
                .isEqualTo(Map.of("messaging.bypassed", 2));

        assertThat(registry.scrape())
                .contains("messaging_handler_state{handler=\"texts\",state=\"paused\"} 1.0")
                .contains("messaging_handler_state{handler=\"texts\",state=\"running\"} 0.0");
        assertThat(app.events).singleElement().isInstanceOfSatisfying(HandlerStateChangedEvent.class, event -> {
            assertThat(List.of(event.handler(), event.before(), event.now()))
                    .containsExactly("texts", State.RUNNING, State.PAUSED);
            assertThat(event.reason()).contains("Down").doesNotContain("secret");
        });
    }

    @Test
    void aDeadLetterIsReportedOnlyOnceItHasCommitted(@Autowired JdbcTemplate jdbc) {
        List<Object> seen = new ArrayList<>();
        app.onDeadLetter = letter -> {
            seen.add(TransactionSynchronizationManager.isActualTransactionActive());
            seen.add(jdbc.queryForObject(
                    "select count(*) from messaging_test_dead_letter where id = ?", Integer.class, letter.id()));
            throw new IllegalStateException("A listener's failure changes nothing");
        };
        app.inInterceptor = () -> {
            throw new IllegalStateException();
        };
        SentMessage sent = messaging.send("texts", "poison");
        assertThat(countedDuring(messaging::finishRetries)).isEqualTo(Map.of("messaging.requeued", 1));
        assertThat(seen).isEmpty();

        app.inInterceptor = () -> {};
        assertThat(countedDuring(messaging::finishRetries)).isEqualTo(Map.of("messaging.dead.lettered", 1));
        assertThat(seen).containsExactly(false, 1);
        assertThat(sent.fate()).isEqualTo(DEAD_LETTERED);
    }

    @Test
    void eachCallRecordsItsSizeAndDuration() {
        var sizes = registry.get("messaging.batch.size").tag("handler", "texts").summary();
        var failures = registry.get("messaging.batch.duration")
                .tags("handler", "texts", "outcome", "failure")
                .timer();
        double messages = sizes.totalAmount();
        long failed = failures.count();

        messaging.sendBatch("texts", List.of("fine", "poison", "fine"));

        assertThat(sizes.totalAmount() - messages).isEqualTo(3 + 2);
        assertThat(failures.count() - failed).isEqualTo(1);
    }

    @Test
    void tenThousandDistinctFailuresAddNoMeter() {
        messaging.sendBatch("texts", List.of("poison", "fine"));
        Set<Meter.Id> meters = meters();

        assertThat(countedDuring(() -> messaging.sendBatch(
                        "texts",
                        IntStream.range(0, 10_000)
                                .mapToObj(i ->
                                        TestMessage.of("poison secret " + i).key("secret key " + i))
                                .toList())))
                .isEqualTo(Map.of("messaging.dead.lettered", 10_000));

        assertThat(meters()).isEqualTo(meters);
        assertThat(registry.scrape()).doesNotContain("secret");
    }

    @Test
    void theDepthGaugesShowWhatTheTablesHold() {
        messaging.sendBatch("texts", List.of("poison", "poison", "opaque"));
        registry.scrape();
        messaging.advance(ofSeconds(20));

        assertThat(registry.scrape())
                .contains("messaging_dead_letter_depth{handler=\"texts\"} 2.0")
                .contains("messaging_inbox_depth{handler=\"texts\"} 1.0")
                .contains("messaging_inbox_age_seconds{handler=\"texts\"} 20.0")
                .contains("messaging_inbox_depth{handler=\"idle\"} 0.0");
    }

    @Test
    void theDocsNameExactlyTheMetersThatPrometheusGets() throws IOException {
        messaging.send("texts", "fine");
        String docs = Files.readString(Path.of("../docs/observability.md"));
        String scrape = registry.scrape();

        assertThat(Pattern.compile("\\bmessaging_\\w+").matcher(docs).results().map(name -> name.group()))
                // Those come with a topic's first record, and OutboxTest has them.
                .filteredOn(name -> !name.startsWith("messaging_outbox_"))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(scrape).contains("\n" + name + "{"));
        assertThat(Pattern.compile("(state|outcome)=\"\\w+\"")
                        .matcher(docs)
                        .results()
                        .map(tag -> tag.group()))
                .isNotEmpty()
                .allSatisfy(tag -> assertThat(scrape).contains(tag));
        assertThat(meters().stream().map(Meter.Id::getName).filter(name -> name.startsWith("messaging.")))
                .allSatisfy(name -> assertThat(docs).contains("`" + name + "`"));
    }

    @Test
    void aCallIsInFlightUntilItEndsWhetherOrNotItFails() {
        var inFlight = registry.get("messaging.calls.in.flight")
                .tag("handler", "texts")
                .gauge();
        List<Double> during = new ArrayList<>();
        app.inCall = () -> during.add(inFlight.value());

        messaging.sendBatch("texts", List.of("poison", "fine"));

        assertThat(during).containsExactly(1.0, 1.0);
        assertThat(inFlight.value()).isZero();
    }

    @Test
    void aSingleMessageAndItsRetryContinueTheProducersTraceWithItsBaggage(@Autowired Tracer tracer) {
        List<String> seen = new ArrayList<>();
        app.inCall = () -> seen.add(MDC.get("traceId") + " " + MDC.get("tenant"));
        messaging.send(
                "single",
                TestMessage.of("opaque")
                        .header("traceparent", "00-" + TRACE + "-" + SPAN + "-01")
                        .header("baggage", "tenant=acme"));
        app.script.mended = true;
        messaging.finishRetries();

        assertThat(seen).hasSize(2).containsOnly(TRACE + " acme");
        assertThat(app.spans.getFinishedSpanItems())
                .extracting(SpanData::getTraceId, SpanData::getParentSpanId, SpanData::getKind, SpanData::getLinks)
                .hasSize(2)
                .containsOnly(tuple(TRACE, SPAN, SpanKind.CONSUMER, List.of()));
        assertThat(tracer.currentSpan()).isNull();
        assertThat(MDC.get("traceId")).isNull();
        assertThat(MDC.get("tenant")).isNull();
    }

    @Test
    void aSingleMessageWithNoUsableTraceHeaderStartsATrace() {
        messaging.sendBatch(
                "single",
                List.of(
                        "fine",
                        TestMessage.of("fine").header("traceparent", "nonsense"),
                        TestMessage.of("fine").header("traceparent", null)));

        assertThat(app.spans.getFinishedSpanItems())
                .noneMatch(span -> span.getParentSpanContext().isValid())
                .extracting(SpanData::getTraceId)
                .hasSize(3)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"texts", "single"})
    void aReplayStartsATraceAndLinksToTheProducersSpan(String topic, @Autowired DeadLetters deadLetters) {
        messaging.send(topic, TestMessage.of("poison").header("traceparent", "00-" + TRACE + "-" + SPAN + "-01"));
        app.spans.reset();
        deadLetters.replay(Selection.all(), "test");
        messaging.run();

        assertThat(app.spans.getFinishedSpanItems())
                .flatExtracting(SpanData::getLinks)
                .extracting(link -> link.getSpanContext().getSpanId())
                .containsExactly(SPAN);
        assertThat(app.spans.getFinishedSpanItems())
                .extracting(SpanData::getTraceId)
                .doesNotContain(TRACE);
    }

    @Test
    void aRetryLinksToTheProducersSpanAndNoSpanQuotesTheFailure(@Autowired Tracer tracer) {
        List<String> current = new ArrayList<>();
        app.inCall = () -> current.add(tracer.currentSpan().context().spanId());
        messaging.send(
                "texts", TestMessage.of("opaque secret").header("traceparent", "00-" + TRACE + "-" + SPAN + "-01"));
        app.script.mended = true;
        messaging.finishRetries();

        List<SpanData> spans = app.spans.getFinishedSpanItems();
        assertThat(spans).extracting(SpanData::getSpanId).isEqualTo(current).hasSize(2);
        assertThat(spans).extracting(SpanData::getName).containsOnly("texts process");
        assertThat(spans.get(0).getLinks()).isEmpty();
        assertThat(spans.get(0).getStatus().getDescription()).isEqualTo(IllegalStateException.class.getName());
        assertThat(spans.get(1).getLinks())
                .extracting(
                        link -> link.getSpanContext().getTraceId(),
                        link -> link.getSpanContext().getSpanId())
                .containsExactly(tuple(TRACE, SPAN));
        assertThat(spans.toString()).doesNotContain("secret");
        assertThat(tracer.currentSpan()).isNull();
    }

    @Test
    void aRetryWithNoUsableTraceHeaderHasNoLink() {
        messaging.sendBatch(
                "texts",
                List.of(
                        "opaque",
                        TestMessage.of("opaque").header("traceparent", "nonsense"),
                        TestMessage.of("opaque").header("traceparent", null)));
        app.spans.reset();
        app.script.mended = true;
        messaging.finishRetries();

        assertThat(app.spans.getFinishedSpanItems())
                .hasSize(3)
                .allMatch(span -> span.getLinks().isEmpty());
    }
}
