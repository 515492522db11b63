package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** The console says only what is so, and acts only on what it shows. */
@Tag(Suite.SLOW)
class ConsoleViewTest {

    /** Stands for the network and the proxies between the browser and the application. */
    static class Network implements Filter {
        volatile CountDownLatch frozenUntil = new CountDownLatch(0);
        volatile boolean losesAnswersToWrites;

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            try {
                frozenUntil.await();
            } catch (InterruptedException e) {
                throw new ServletException(e);
            }
            if (losesAnswersToWrites
                    && ((HttpServletRequest) request).getMethod().equals("POST")) {
                chain.doFilter(request, new ContentCachingResponseWrapper((HttpServletResponse) response));
                ((HttpServletResponse) response).setStatus(504);
            } else {
                chain.doFilter(request, response);
            }
        }
    }

    private static final Network network = new Network();

    @AutoClose
    private static Browser browser;

    @AutoClose
    private static Site site;

    @BeforeAll
    static void start() {
        browser = new Browser();
        site = new Site(app -> app.bean("network", network), List.of(), Site.WRITES, Site.VALUES);
    }

    @BeforeEach
    void reset() {
        site.reset();
        browser.resize(1280, 1000);
    }

    @AfterEach
    void noScriptFailedAndThePolicyHeld() {
        network.frozenUntil.countDown();
        network.losesAnswersToWrites = false;
        assertThat(browser.errors()).isEmpty();
    }

    private static void tick(String id) {
        browser.click("[aria-label='Select " + id + "']");
    }

    @Test
    void aReplayShowsItsProgressAtOnceAndIsCancelledAtItsRate() throws SQLException {
        site.fail(60);
        site.orders.mended = true;
        browser.open(site);
        browser.click("bulk", "Replay all");
        browser.type("#ask [name=perSecond]", "1");

        try (Connection lock = site.lockPositions()) {
            browser.click("ask", "Replay 60");
            browser.sees("#activity", "Replaying 60 dead letters", "0 of 60 succeeded", "At most 1 a second");
            assertThat(browser.find("#ask").isDisplayed()).isFalse();
            lock.rollback();
        }
        browser.eventually(() -> assertThat(site.orders.handled).isNotEmpty());
        browser.click("activity", "Cancel replay");

        browser.sees("#activity", "Replay cancelled", "not tried");
        browser.sees("#audit", "Cancel", "Replay cancelled");
        assertThat(site.deadLetters()).isBetween(1L, 59L);
        assertThat(site.app.count("messaging_replay")).isZero();
    }

    @Test
    void afterALostAnswerItSaysWhatReallyHappened() {
        site.fail(3);
        browser.open(site);
        browser.click("bulk", "Discard all");
        browser.sees("#ask", "Discard 3 dead letters?");

        network.losesAnswersToWrites = true;
        browser.click("ask", "Discard 3");

        browser.sees("#activity", "Discarded 3 dead letters", "504", "what it has recorded");
    }

    @Test
    void withARowTickedTheStateAndTheBannerStayTrueWhereverThePageIsScrolled() {
        List<String> ids = site.fail(25);
        browser.open(site);
        tick(ids.get(0));

        site.pause("orders");
        browser.sees("#handlers", "Paused by anonymous");
        browser.driver.executeScript("window.patience = 1000; scrollTo(0, 10000)");
        network.frozenUntil = new CountDownLatch(1);

        browser.sees("#problem", "does not answer");
        browser.sees("#handlers", "Unknown");
        assertThat(browser.driver.executeScript("return scrollY > 300 && problem.getBoundingClientRect().top >= 0"))
                .isEqualTo(true);
        browser.driver.executeScript("window.patience = undefined");
        network.frozenUntil.countDown();
        browser.counts("#problem *", 0);
        browser.sees("#bulk", "Discard 1 selected");
    }

    @Test
    void aReplayOnAPausedHandlerAndOneThatFailsSayWhy() {
        String id = site.fail(1).get(0);
        site.pause("orders");
        browser.open(site);
        browser.click("bulk", "Replay all");
        browser.click("ask", "Replay 1");
        browser.sees("#activity", "1 queued", "Handler 'orders' was paused by anonymous");

        site.post("/handlers/orders/resume", "{}").json();

        browser.sees("#activity", "Replay failed", "0 of 1 succeeded, 1 failed again", "NoSuchFieldException");
        assertThat(browser.find(".meter .good").getSize().getWidth()).isZero();
        browser.sees("#audit", "Replay failed", "NoSuchFieldException");
        browser.click("list", id);
        browser.eventually(() -> assertThat(browser.find("#detail").getText())
                .containsSubsequence("History", "Failed after", "Replayed by", "Failed after"));
    }

    @Test
    void ticksOutlastAPageAndAnEmptiedLastPageGivesWayToTheOneBefore() {
        List<String> ids = site.fail(27);
        browser.open(site);
        tick(ids.get(26));
        browser.click("list-pages", "Older");
        tick(ids.get(0));
        tick(ids.get(1));
        site.post("/" + ids.get(0) + "/discard", "{}").json();

        browser.click("bulk", "Discard 3 selected");
        browser.sees("#ask", "1 left out: There is no dead letter " + ids.get(0));
        browser.click("ask", "Discard 2");

        browser.sees("h1", "24 dead letters");
        browser.counts("#list tbody tr", 24);
    }

    @Test
    void aKeyOutlastsAReloadAndGoingBackAndASharedLinkSaysThatItIsLeftOut() {
        site.fail(6);
        browser.open(site);
        browser.type("[name=key]", "k3\n");
        browser.sees("#list-note", "1 of 6");
        String address = browser.driver.getCurrentUrl();
        assertThat(address).doesNotContain("k3");

        browser.driver.navigate().refresh();
        browser.sees("#list-note", "1 of 6");
        browser.click("#chips button");
        browser.counts("#list tbody tr", 6);
        browser.driver.navigate().back();
        browser.sees("#chips", "Key: k3");
        browser.click("bulk", "Discard all that match");
        browser.sees("#ask", "Discard 1 dead letter?");

        browser.open(address);
        browser.counts("#list tbody tr", 6);
        browser.sees("#chips", "Key: left out of this link");
        browser.counts(".danger:disabled", 2);
    }

    @Test
    void theViewAlwaysMatchesItsChips() {
        site.fail(6);
        // One fails every 20 seconds, so a bar of 5 seconds has one, and the filter begins just after the first.
        site.app.jdbc.update(
                "update messaging_dead_letter set failed_at = 1800000001000 + 20000 * (id - (select min(id) from messaging_dead_letter))");
        site.app.jdbc.update(
                "update messaging_dead_letter set failed_at = 1800000003000 where failed_at = 1800000021000");
        browser.open(site.url + "/console#from=" + Instant.ofEpochMilli(1_800_000_002_500L));
        browser.sees("#list-note", "5 of 6");

        browser.click("#chart button");
        browser.sees("#list-note", "1 of 6");
        browser.type("[name=header]", "no equals sign\n");

        browser.sees("#list", "'header' must be");
        browser.counts("#list tr, #groups tr, #bulk button", 0);
        browser.type("[name=header]", Keys.ENTER);
        browser.sees("#list-note", "1 of 6");
    }

    @Test
    void anEditOutlastsAChangeOfEncodingEscapeAndAnotherOperatorsEdit() {
        String id = site.fail("draft").get(0);
        browser.open(site.url + "/console#letter=" + id);
        browser.click("detail", "Edit");
        browser.type("#ask textarea", "mine");
        browser.click("#ask option[value=valueBase64]");
        assertThat(browser.find("#ask textarea").getDomProperty("value")).isEqualTo("bWluZQ==");
        browser.find("#ask textarea").sendKeys(Keys.ESCAPE);
        site.post("/" + id + "/edit", Map.of("value", "theirs")).json();
        browser.sees("#detail", "IllegalStateException: theirs");
        site.orders.mended = true;

        browser.click("detail", "Continue editing");
        browser.click("ask", "Save and replay");
        browser.sees("#ask", "has edited", "anonymous has saved this meanwhile", "theirs");
        browser.click("ask", "Cancel");
        browser.click("detail", "Continue editing");
        browser.sees("#ask", "anonymous has saved this meanwhile", "theirs");
        assertThat(site.orders.handled).isEmpty();
        browser.click("ask", "Save and replay");

        browser.sees("#activity", "1 of 1 succeeded");
        assertThat(site.orders.handled).containsExactly("mine".getBytes(UTF_8));
    }

    @Test
    void aKeyThatIsDeadOrStillInKafkaSaysSo() {
        site.fail(1);
        site.pause("orders");
        TestKafka.send(site.app.topic, "k0", "behind the pause");
        browser.open(site);

        browser.click("handlers", "Find a key");
        browser.type("#ask input", "k0\n");

        browser.sees("#ask", "This key has 1 dead letter", "Kafka has 1 unread record", "anonymous has paused");
        browser.click("ask", "1 dead letter");
        browser.sees("#chips", "Key: k0");
        site.post("/handlers/orders/resume", "{}").json();
        site.awaitDeadLetters(2);
    }

    @Test
    void aHeaderFiltersAndWhatMatchesIsDownloaded(@TempDir Path downloads) {
        ProducerRecord<byte[], byte[]> north = TestKafka.record(site.app.topic, "a", "first");
        north.headers().add("tenant", "north".getBytes(UTF_8));
        site.fail(List.of(north, TestKafka.record(site.app.topic, "b", "second")));
        browser.driver.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", downloads.toString()));
        browser.open(site);

        browser.type("[name=header]", "tenant=north\n");
        browser.sees("#list-note", "1 of 2");
        browser.click("bulk", "Download all that match");

        browser.eventually(() -> assertThat(downloads.resolve("dead-letters.jsonl"))
                .content(UTF_8)
                .hasLineCount(1)
                .contains("first"));
        assertThat(browser.driver.getCurrentUrl()).doesNotContain("north");
    }

    @Test
    void itIsUsableOnAPhoneAndByKeyboard() throws IOException {
        String id = site.fail("{\"order\":7}", "b", "invalid").get(0);
        browser.open(site.url + "/console#handler=orders");
        browser.sees("#list-note", "3 of 3");
        browser.isUsable();
        browser.show("desktop");
        browser.resize(390, 844);
        browser.isUsable();
        browser.show("phone");

        browser.eventually(
                () -> browser.find("[aria-label='Find a key of orders']").sendKeys(Keys.ENTER));
        site.fail("one more");
        browser.counts("[aria-label='4 of orders']", 1);
        browser.driver.switchTo().activeElement().sendKeys(Keys.ESCAPE);
        browser.eventually(() ->
                assertThat(browser.driver.switchTo().activeElement().getText()).isEqualTo("Find a key"));

        browser.click("list", id);
        browser.click("detail", "Edit");
        browser.isUsable();
        browser.click("ask", "Cancel");
        browser.isUsable();
        browser.show("phone-letter");
        browser.driver.navigate().back();
        browser.counts("dialog[open]", 0);
        browser.sees("#chips", "Handler: orders");
        browser.driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
        browser.isUsable();
        browser.show("phone-list");
    }
}
