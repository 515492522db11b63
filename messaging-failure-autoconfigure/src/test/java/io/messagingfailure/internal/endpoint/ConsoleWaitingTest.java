package io.messagingfailure.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The console on handlers that get nowhere, in two instances. */
@Tag(Suite.SLOW)
@ExtendWith(OutputCaptureExtension.class)
class ConsoleWaitingTest {

    private static final Schema ITEM = SchemaBuilder.record("Item")
            .fields()
            .requiredString("sku")
            .requiredInt("count")
            .endRecord();

    public static class AvroDeserializer implements Deserializer<GenericRecord> {
        @Override
        public GenericRecord deserialize(String topic, byte[] bytes) {
            try {
                return new GenericDatumReader<GenericRecord>(ITEM)
                        .read(null, DecoderFactory.get().binaryDecoder(bytes, null));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static class Down extends RuntimeException {
        Down() {
            super("the gateway is down");
        }
    }

    static class Stock {
        static volatile boolean down;
        private final JdbcTemplate jdbc;

        Stock(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @BatchHandler(
                name = "stock",
                topics = "${stock}",
                groupId = "${stock}",
                autoStartup = "${auto:true}",
                properties =
                        "value.deserializer=io.messagingfailure.internal.endpoint.ConsoleWaitingTest$AvroDeserializer")
        void handle(List<GenericRecord> items) {
            if (down) {
                throw new Down();
            }
            items.forEach(item -> jdbc.update(
                    "insert into stock (sku) values (?)", item.get("sku").toString()));
        }
    }

    private static final String STOCK = TestKafka.newTopic("stock", 1);

    @AutoClose
    private static Browser browser;

    @AutoClose
    private static Site site;

    @BeforeAll
    static void start() {
        browser = new Browser();
        site = new Site(
                app -> app.source(Stock.class),
                List.of(),
                Site.WRITES,
                Site.VALUES,
                "stock=" + STOCK,
                "messaging.handlers.orders.dead-letter.hold-key=true",
                "messaging.dead-letter.on-bypass=stop-handler",
                "messaging.dead-letter.bypass-for=" + Down.class.getName(),
                "spring.kafka.consumer.properties.heartbeat.interval.ms=200");
        site.app.jdbc.execute("create table stock (sku text)");
    }

    @BeforeEach
    void reset() {
        site.reset();
        site.app.jdbc.update("delete from stock");
        browser.resize(1280, 1000);
    }

    @AfterEach
    void noScriptFailedAndThePolicyHeld() {
        assertThat(browser.errors()).isEmpty();
    }

    private static void send(int count) {
        // The Avro of the text "pen" and the number 1.
        byte[] item = {6, 'p', 'e', 'n', 2};
        TestKafka.send(Collections.nCopies(count, new ProducerRecord<>(STOCK, null, item)));
    }

    @Test
    void aRenamedColumnIsDiagnosedGivenUpOnAndMended(CapturedOutput log) throws IOException {
        site.app.jdbc.execute("alter table stock rename sku to article");
        send(10);
        browser.open(site);
        browser.sees(
                "#handlers",
                "Suspended",
                "BadSqlGrammarException, caused by org.postgresql.util.PSQLException (SQL state 42703)");
        browser.click("handlers", "Why is it waiting?");
        browser.sees("#detail", "10 × PSQLException", "column \"sku\"", "Stock.", "Next try");
        assertThat(log)
                .containsSubsequence(
                        "is SUSPENDED", "(SQL state 42703)", "\tat org.postgresql", "Stock.", "column \"sku\"");
        browser.isUsable();
        browser.show("waiting");

        // Another instance, which owns no partition and hides values.
        try (ConfigurableApplicationContext other = site.app
                .with("auto=false", "management.endpoint.deadletters.show-values=never")
                .start()) {
            browser.open("http://127.0.0.1:" + other.getEnvironment().getProperty("local.server.port")
                    + "/actuator/deadletters/console#open=stock");
            browser.sees("#detail", "Not started", "(SQL state 42703)", "Stack trace, without messages", "Stock.");
            assertThat(browser.find("#detail").getText()).doesNotContain("sku");
            browser.resize(390, 844);
            browser.isUsable();
            browser.show("phone-waiting");
            browser.click("detail", "Give up");
            browser.click("ask", "Give up");
            site.awaitDeadLetters(10);
            browser.sees("#detail", "Dead letters\n10");
            browser.open(site);
        }

        browser.resize(1280, 1000);
        browser.click("#list .link");
        browser.sees("#detail", "Value, as the handler reads it", "\"sku\": \"pen\"", "binary, as base64");
        send(1);
        browser.open(site.url + "/console#open=stock");
        browser.sees("#detail", "1 × PSQLException");
        site.pause("stock");
        site.app.jdbc.execute("alter table stock rename article to sku");
        browser.click("detail", "Try now");
        browser.click("ask", "Try now");
        browser.sees("#detail", "Try now: asked for 1 message");
        site.post("/handlers/stock/resume", "{}").json();
        browser.sees("#detail", "Running", "Failed and waiting\n0");
        assertThat(site.app.count("stock")).isOne();
    }

    @Test
    void aStoppedHandlerShowsItsCauseAndIsResumed() {
        Stock.down = true;
        send(1);
        browser.open(site.url + "/console#open=stock");
        browser.sees("#detail", "Stopped", "the gateway is down", "Stock.handle");

        Stock.down = false;
        browser.click("detail", "Resume");
        browser.click("ask", "Resume");

        browser.sees("#detail", "Running");
        browser.eventually(() -> assertThat(site.app.count("stock")).isOne());
    }

    @Test
    void aHeldKeyLeadsToItsDeadLetterWhoseDiscardFreesIt() {
        String id = site.fail("first").get(0);
        site.orders.mended = true;
        TestKafka.send(site.app.topic, "k0", "second");
        browser.open(site.url + "/console#open=orders");
        browser.sees("#detail", "Not tried yet\n1", "Held keys\n1");

        browser.click("detail", "Find a key");
        browser.type("#ask input", "k0\n");
        browser.click("ask", id);
        browser.sees("#detail", "Holds its key");
        browser.click("detail", "Discard");
        browser.click("ask", "Discard 1");

        browser.eventually(() -> assertThat(site.orders.handled).hasSize(1));
    }

    @Test
    void anOrphanShowsUnderItsAbsentHandlerAndCannotBeReplayed() {
        site.fail(List.of(TestKafka.record(site.app.topic, null, "old")));
        site.app.jdbc.update("update messaging_dead_letter set handler = 'former', topic = 'gone', kind_id = 1");
        browser.open(site);

        browser.sees("#handlers", "former", "Absent", "No handler reads 1 of its messages");
        browser.sees("#list", "No handler reads it");
        browser.click("bulk", "Replay all");
        browser.sees("#ask", "Nothing to replay", "reads topic 'gone'");
    }

    /** A handler that is really stuck takes 50 threads that never end, so the answer is changed on its way. */
    @Test
    void aStuckHandlerIsShownAsInTrouble() {
        browser.open(site);
        browser.driver.executeScript("""
                const real = fetch;
                window.fetch = (...request) => real(...request).then(answer => answer.text())
                    .then(text => new Response(text.replace('RUNNING', 'STUCK')));""");

        browser.sees("#handlers .badge.bad", "Stuck");
    }

    @Test
    void recordsThatKafkaRefusesAreShownRetriedAndDiscarded() throws IOException {
        browser.open(site);
        browser.sees("#handlers", "Running");
        assertThat(browser.find("#outbox-section").isDisplayed()).isFalse();
        String topic = site.refuse("a", "b");
        browser.sees("#outbox", topic);
        browser.counts("#refused tbody tr", 2);
        browser.sees("#refused", "RecordTooLargeException");
        browser.resize(390, 800);
        browser.isUsable();
        browser.resize(1280, 1000);
        browser.show("outbox");

        browser.click("refused", "Discard");
        browser.sees("#ask", "Key\na", "Behind it\n1 record", "axxx");
        browser.click("ask", "Discard");
        browser.counts("#refused tbody tr", 1);
        browser.click("outbox", "Retry");
        browser.click("ask", "Retry");
        browser.sees("#audit", "Retry", "refused outbox records for " + topic);
        browser.eventually(() -> assertThat(site.app.count("messaging_outgoing where refused_key is not null"))
                .isOne());
        browser.counts("#refused tbody tr", 1);
        browser.click("refused", "Discard");
        browser.click("ask", "Discard");

        browser.eventually(
                () -> assertThat(browser.find("#outbox-section").isDisplayed()).isFalse());
        browser.eventually(
                () -> assertThat(site.app.count("messaging_outgoing")).isZero());
    }

    @Test
    void recordsThatNobodyPublishesAreShownAfterThirtySeconds() {
        String name = site.get("/outbox").json().path("name").asString();
        site.app.jdbc.update(
                "insert into messaging_outgoing_topic (outbox, topic, holder, held_until) values (?, 'idle', 'another', ?)",
                name,
                System.currentTimeMillis() + 25_000);
        Outbox outbox = site.context.getBean(Outbox.class);
        site.context
                .getBean(TransactionTemplate.class)
                .executeWithoutResult(status -> outbox.send("idle", "key", "value"));
        site.app.jdbc.update("update messaging_outgoing set sent_at = sent_at - 30000");
        browser.open(site);

        browser.sees("#outbox", "idle");
        site.post("/outbox/discard", "{\"topic\": \"idle\", \"includeWaiting\": true}")
                .json();
        browser.eventually(
                () -> assertThat(browser.find("#outbox-section").isDisplayed()).isFalse());
    }

    @Test
    void givingUpTakesWhatItsDialogCountedAndShowsWhileItIsPending() {
        site.app.jdbc.execute("alter table stock rename sku to article");
        try {
            send(2);
            browser.open(site.url + "/console#open=stock");
            browser.sees("#detail", "2 × PSQLException at", "(SQL state 42703)");
            browser.click("detail", "Give up");
            browser.sees("#ask", "Give up: 2 waiting messages?");
            send(1);
            browser.eventually(() -> assertThat(site.get("/handlers/stock/inbox")
                            .json()
                            .at("/items/0/count")
                            .asInt())
                    .isEqualTo(3));
            site.pause("stock");

            browser.click("ask", "Give up");
            browser.sees("#detail", "asked for 2 messages", "Somebody has given up on them");
            assertThat(site.post("/handlers/stock/retry", "{\"all\": true}").status())
                    .isEqualTo(409);
        } finally {
            site.app.jdbc.execute("alter table stock rename article to sku");
            site.post("/handlers/stock/resume", "{}").json();
        }

        site.awaitDeadLetters(2);
        site.post("/handlers/stock/retry", "{\"all\": true}");
        browser.eventually(() -> assertThat(site.app.count("stock")).isOne());
        assertThat(site.deadLetters()).isEqualTo(2);
    }
}
