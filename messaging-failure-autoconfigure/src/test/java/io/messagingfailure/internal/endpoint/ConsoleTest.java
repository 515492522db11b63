package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The console in Chromium: behind a login with CSRF protection, on a management port and a base path of its own. */
@Tag(Suite.SLOW)
class ConsoleTest {

    @AutoClose
    private static Browser browser;

    @AutoClose
    private static Site site;

    @BeforeAll
    static void start() {
        browser = new Browser();
        site = new Site(
                List.of(SecuritySetups.Documented.class),
                Site.WRITES,
                Site.VALUES,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoints.web.base-path=/manage/app");
    }

    @BeforeEach
    void reset() {
        site.reset();
    }

    @AfterEach
    void noScriptFailedAndThePolicyHeld() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void oneCauseIsTriedAndReplayedAndTheOtherDiscarded() {
        site.fail(IntStream.range(0, 40)
                .mapToObj(i -> i % 4 == 3 ? "invalid" : "order " + i)
                .toArray(String[]::new));
        site.orders.mended = true;
        browser.signIn(site, "operator");
        browser.sees("h1", "40 dead letters");
        browser.click("list-pages", "Older");
        browser.eventually(() -> assertThat(browser.driver.findElements(By.cssSelector("#list tbody tr")))
                .hasSize(15));
        assertThat(browser.driver.findElements(By.cssSelector("#chart button"))).isNotEmpty();

        browser.click("groups", "Replay");
        browser.sees("#ask", "Replay 30 dead letters?", "overtaken before its turn is skipped");
        assertThat(site.orders.handled).isEmpty();
        browser.click("ask", "Try ten");
        browser.sees("#activity", "10 of 10 succeeded");
        browser.click("groups", "Replay");
        browser.click("ask", "Replay 20");
        browser.sees("#activity", "20 of 20 succeeded");
        browser.eventually(() -> assertThat(browser.find("#groups").getText()).doesNotContain("NoSuchField"));
        browser.click("groups", "Discard");
        browser.click("ask", "Discard 10");

        browser.sees("#list", "There are no dead letters.");
        browser.sees("#audit", "operator Discard", "operator Replay");
        assertThat(site.orders.handled).hasSize(30);
    }

    private List<String> overtake(String... values) {
        List<String> ids = site.fail(values);
        site.orders.mended = true;
        TestKafka.send(List.of(TestKafka.record(site.app.topic, "k0", "newer")));
        browser.eventually(() -> assertThat(
                        site.get("/" + ids.get(0)).json().path("overtaken").asBoolean())
                .isTrue());
        return ids;
    }

    @Test
    void overtakenDeadLettersAreLeftOutAndOfferedWithTheirCount() {
        overtake("old", "other");
        browser.signIn(site, "operator");
        browser.sees("#list", "Overtaken");

        browser.click("bulk", "Replay all");
        browser.sees("#ask", "Replay 1 dead letter?", "1 left out: A later message", "Replay 2, with 1 overtaken");
        browser.click("ask", "Replay 1");
        site.awaitDeadLetters(1);
        browser.sees("#activity", "1 of 1 succeeded");

        browser.click("bulk", "Replay all");
        browser.sees("#ask", "Nothing to replay");
        browser.click("ask", "Replay 1, with 1 overtaken");
        site.awaitDeadLetters(0);
        assertThat(site.orders.handled).map(value -> new String(value, UTF_8)).containsExactly("newer", "other", "old");
    }

    @Test
    void anEditOfAnOvertakenDeadLetterKeepsItsDraftUntilThatIsAccepted() {
        String id = overtake("old").get(0);
        browser.signIn(site, "operator");
        browser.click("list", id);
        browser.sees("#detail", "could put old state over new");
        browser.click("detail", "Edit");
        browser.find("#ask textarea").sendKeys(Keys.END, ", edited");
        browser.click("ask", "Save and replay");
        browser.sees("#ask", "Nothing was changed");

        browser.find("#ask input[type=checkbox]").click();
        browser.click("ask", "Save and replay");
        site.awaitDeadLetters(0);
        assertThat(site.orders.handled).map(value -> new String(value, UTF_8)).containsExactly("newer", "old, edited");
    }

    @Test
    void theOvertakenAreFilteredAndDiscardedAlone() {
        List<String> ids = overtake("old", "other");
        browser.signIn(site, "operator");

        browser.click("#filters option[value=true]");
        browser.click("filters", "Filter");
        browser.sees("#chips", "Overtaken: yes");
        browser.sees("#list-note", "1 of 2");
        browser.click("bulk", "Discard all that match");
        browser.click("ask", "Discard 1");

        site.awaitDeadLetters(1);
        assertThat(site.get("/list?overtaken=false").json().at("/items/0/id").asString())
                .isEqualTo(ids.get(1));
    }

    @Test
    void aDialogSaysWhyItTakesMoreThanTheChosenDeadLetter() {
        List<String> ids = site.fail("superseded", "winner");
        site.app.jdbc.update(
                "update messaging_dead_letter set winner_seq = (select max(seq) from messaging_dead_letter)");
        browser.signIn(site, "operator");

        browser.click("list", ids.get(1));
        browser.click("detail", "Discard");

        browser.sees("#ask", "Discard 2 dead letters?", "more than you chose", "coalesced");
    }

    @ParameterizedTest
    @CsvSource({"Discard, Discarded 2 dead letters", "Replay, 2 of 2 succeeded"})
    void anActionTakesOnlyWhatItsDryRunCounted(String verb, String outcome) {
        site.fail("superseded", "winner");
        List<Long> seqs = site.app.jdbc.queryForList("select seq from messaging_dead_letter order by seq", Long.class);
        site.app.jdbc.update("update messaging_dead_letter set winner_seq = ?", seqs.get(1));
        browser.signIn(site, "operator");
        browser.click("bulk", verb + " all");
        browser.sees("#ask", verb + " 2 dead letters?");
        // It failed before the dry run, and is stored after it.
        String late = site.fail(List.of(TestKafka.record(site.app.topic, null, "late")))
                .get(0);
        site.app.jdbc.update("update messaging_dead_letter set failed_at = failed_at - 60000");
        site.orders.mended = true;

        browser.click("ask", verb + " 2");

        browser.sees("#activity", outcome);
        assertThat(site.get("/list").json().findValuesAsString("id")).containsExactly(late);
    }

    @Test
    void anEditKeepsBigNumbersAndBinary() {
        byte[] binary = {0, (byte) 0xff, '\r', '\n'};
        List<String> ids = site.fail(List.of(
                TestKafka.record(site.app.topic, "a", "{\"n\":12345678901234567890.10,\"s\":\"a,\\\"{\"}"),
                new ProducerRecord<>(site.app.topic, null, binary)));
        site.orders.mended = true;
        browser.signIn(site, "operator");

        browser.click("list", ids.get(0));
        browser.sees("#detail", "{\n  \"n\": 12345678901234567890.10,\n  \"s\": \"a,\\\"{\"\n}");
        browser.click("detail", "Edit");
        browser.find("#ask textarea").sendKeys(Keys.END, Keys.LEFT, ",\"x\":1");
        browser.click("ask", "Save and replay");
        site.awaitDeadLetters(1);
        browser.click("list", ids.get(1));
        browser.sees("#detail", "AP8NCg==");
        browser.click("detail", "Edit");
        browser.click("ask", "Save and replay");

        site.awaitDeadLetters(0);
        assertThat(site.orders.handled)
                .containsExactly("{\"n\":12345678901234567890.10,\"s\":\"a,\\\"{\",\"x\":1}".getBytes(UTF_8), binary);
    }

    @Test
    void markupStaysText() {
        String markup = "<em class=injected>text</em>";
        ProducerRecord<byte[], byte[]> record = TestKafka.record(site.app.topic, markup, markup);
        record.headers().add(markup, markup.getBytes(UTF_8));
        String id = site.fail(List.of(record)).get(0);
        browser.signIn(site, "operator");

        browser.find("[name=key]").sendKeys(markup + "\n");
        browser.sees("#chips", markup);
        browser.click("list", id);

        browser.sees("#detail", "Key\n" + markup, "Value\n" + markup, "IllegalStateException: " + markup);
        assertThat(browser.driver.findElements(By.cssSelector(".injected"))).isEmpty();
    }

    @Test
    void theKeyboardAloneDiscardsASelection() {
        List<String> ids = site.fail("a", "b");
        browser.signIn(site, "operator");
        browser.sees("#list", ids.get(0));

        browser.find("[aria-label='Select " + ids.get(0) + "']").sendKeys(Keys.SPACE);
        assertThat(browser.driver.switchTo().activeElement().isSelected()).isTrue();
        browser.find("#bulk .danger").sendKeys(Keys.ENTER);
        browser.sees("#ask", "Discard 1 dead letter?");
        assertThat(browser.driver.switchTo().activeElement().getText()).isEqualTo("Cancel");
        browser.driver.switchTo().activeElement().sendKeys(Keys.TAB);
        browser.driver.switchTo().activeElement().sendKeys(Keys.ENTER);

        site.awaitDeadLetters(1);
        assertThat(site.get("/list").json().findValuesAsString("id")).containsExactly(ids.get(1));
    }

    @Test
    void aHandlerIsPausedAskedAboutAKeyAndResumed() {
        browser.signIn(site, "operator");

        browser.click("handlers", "Pause");
        browser.click("ask", "Pause");
        browser.sees("#handlers", "Paused by operator");
        browser.click("handlers", "Find a key");
        browser.find("#ask input").sendKeys("k0\n");
        browser.sees("#ask", "Nothing of this key waits");
        browser.click("ask", "Close");
        browser.click("handlers", "Resume");
        browser.click("ask", "Resume");

        browser.sees("#handlers", "Running");
    }

    @Test
    void aSuspendedHandlerIsReleased() {
        try (Site other = new Site(Site.WRITES, "messaging.dead-letter.outage-guard.threshold=2")) {
            TestKafka.send(IntStream.range(0, 2)
                    .mapToObj(i -> TestKafka.record(other.app.topic, null, "unexplained"))
                    .toList());
            browser.eventually(() -> assertThat(other.get("").body()).contains("SUSPENDED"));
            browser.open(other);
            browser.sees("#handlers", "Suspended", "looks like an outage");

            browser.click("handlers", "Release");
            browser.click("ask", "Release");

            browser.eventually(() -> assertThat(other.deadLetters()).isPositive());
        }
    }

    @Test
    void aSessionWithoutTheTokenCannotWrite() {
        site.fail("a");
        browser.signIn(site, "operator");

        Object status = browser.driver.executeAsyncScript("""
                fetch('discard', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{"all":true}'})
                    .then(response => arguments[0](response.status))""");

        assertThat(status).isEqualTo(403L);
        assertThat(site.deadLetters()).isOne();
    }

    @Test
    void theManagementPortLimitsABodyToo() {
        assertThat(site.post("/discard", Map.of("ids", "1,".repeat(1 << 20))).status())
                .isEqualTo(413);
    }

    @Test
    void aViewerIsToldWhyAWriteIsRefused() {
        site.fail("a");
        browser.signIn(site, "viewer");

        browser.click("bulk", "Discard all");

        browser.sees("#ask", "lacks the role");
    }

    @ParameterizedTest
    @ValueSource(classes = {SecuritySetups.Spa.class, SecuritySetups.Cookie.class})
    void itWritesWithTheTokenInACookie(Class<?> security) {
        try (Site other = new Site(List.of(security), Site.WRITES)) {
            browser.signIn(other, "operator");

            browser.click("handlers", "Pause");
            browser.click("ask", "Pause");

            browser.sees("#handlers", "Paused by operator");
        }
    }

    @Test
    void byDefaultItNamesThePropertiesThatAllowWritesAndShowValues() {
        try (Site other = new Site()) {
            String id = other.fail("confidential").get(0);
            browser.open(other);

            browser.sees("#notices", Site.WRITES, "management.endpoint.deadletters.show-values");
            browser.click("list", id);
            browser.sees("#detail", "Stack trace, without messages");

            assertThat(browser.find("#detail").getText()).doesNotContain("confidential");
            assertThat(browser.find("#detail .danger").isEnabled()).isFalse();
        }
    }
}
