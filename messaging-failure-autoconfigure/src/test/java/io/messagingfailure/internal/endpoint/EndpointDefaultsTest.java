package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The endpoint when it is only exposed. */
class EndpointDefaultsTest {

    private static final String MARKER = "confidential";

    private static Site site;
    private static String id;

    @BeforeAll
    static void start() {
        site = new Site("messaging.dead-letter.hold-key=true");
        // The exception quotes this payload, parts of which look like lines of a stack trace.
        ProducerRecord<byte[], byte[]> record = TestKafka.record(
                site.app.topic, MARKER, "%1$s\n\tat %1$s.Frame.call(Frame.java:1)\nCaused by: %1$s".formatted(MARKER));
        record.headers().add(MARKER, MARKER.getBytes(UTF_8));
        id = site.fail(List.of(record)).get(0);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void noAnswerQuotesAPayloadAKeyAHeaderOrAMessage() {
        DeadLetters deadLetters = site.context.getBean(DeadLetters.class);
        long action = deadLetters
                .editAndReplay(
                        Long.parseLong(id),
                        deadLetters.show(Long.parseLong(id)).envelope().value(),
                        "someone")
                .actionId();
        await().until(() -> deadLetters.progress(action).finished());
        site.refuse(MARKER);
        assertThat(site.get("/outbox").json().at("/topics/0/lastError/message").asString())
                .isEqualTo("******");

        for (String path : List.of(
                "",
                "/count",
                "/groups",
                "/timeline",
                "/list",
                "/list?key=" + MARKER,
                "/" + id,
                "/" + id + "/history",
                "/audit",
                "/outbox/refused",
                "/outbox/refused/1",
                "/export?all=true",
                "/handlers/orders/inbox",
                "/handlers",
                "/handlers/orders/waiting?key=" + MARKER)) {
            assertThat(site.get(path).json().toString()).as(path).doesNotContain(MARKER);
        }
    }

    @Test
    void aStackTraceKeepsItsTypesAndFrames() {
        assertThat(site.get("/" + id).json().at("/failure/stackTrace").asString())
                .startsWith("java.lang.IllegalStateException\n\tat io.messagingfailure.internal.endpoint.Site$Orders")
                .contains("\nCaused by: java.lang.NoSuchFieldException\n\tat ");
    }

    @Test
    void aHeldKeyNamesTheDeadLetterThatItWaitsFor() {
        JsonNode wait =
                site.get("/handlers/orders/waiting?key=" + MARKER).json().at("/items/0");

        assertThat(wait.get("reason").asString()).isEqualTo("DEAD_LETTER");
        assertThat(wait.get("deadLetterId").stringValue()).isEqualTo(id);
    }

    @Test
    void aHiddenHeaderCannotBeGuessed() {
        assertThat(site.get("/count?header=a%3Db").status()).isEqualTo(400);
    }

    @Test
    void writesAreRefused() {
        assertThat(site.post("/discard", Map.of("all", true)).status()).isEqualTo(405);
        assertThat(site.post("/handlers/orders/pause", "{}").status()).isEqualTo(405);
        assertThat(site.post("/outbox/refused/1/discard", "{}").status()).isEqualTo(405);
        assertThat(site.get("/access").body()).contains("\"writes\":false", "\"values\":false");
        assertThat(site.deadLetters()).isOne();
    }

    @Test
    void theConsoleMayLoadNothingAndMayNotBeFramed() {
        Site.Answer page = site.get("/console");

        assertThat(page.response()
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(page.body()).doesNotContain("http://", "https://");
    }
}
