package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Lag;
import io.messagingfailure.support.TestKafka;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.http.HttpRequest;
import java.sql.Connection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The API with writes allowed and values shown. */
class EndpointTest {

    private static Site site;

    @BeforeAll
    static void start() {
        site = new Site(Site.WRITES, Site.VALUES);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void reset() {
        site.reset();
    }

    @Test
    void recordsThatKafkaRefusesAreShownDiscardedAndTriedAgainWithTheirKeysInOrder() {
        String topic = site.refuse("a", "b");

        JsonNode backlog = site.get("/outbox").json().at("/topics/0");
        assertThat(backlog.toString()).contains(topic, "\"depth\":4", "\"refused\":2", "RecordTooLargeException");
        JsonNode page = site.get("/outbox/refused?size=1").json();
        String first = page.at("/items/0/id").stringValue();
        String second = site.get("/outbox/refused?after=" + page.get("next").asString())
                .json()
                .at("/items/0/id")
                .stringValue();
        assertThat(site.get("/outbox/refused/" + second).json().toString()).contains("\"text\":\"b\"", "\"behind\":1");
        assertThat(site.post("/outbox/discard", "{}").status()).isEqualTo(400);

        assertThat(site.post("/outbox/refused/" + first + "/discard", "{}")
                        .json()
                        .get("count")
                        .asInt())
                .isOne();
        assertThat(site.get("/outbox/refused/" + first).status()).isEqualTo(404);
        await().until(() -> site.app.count("messaging_outgoing") == 2);
        TestKafka.configure(topic, "max.message.bytes", "100000");
        await().until(() -> site.post("/outbox/retry", Map.of("topic", topic))
                                .json()
                                .get("count")
                                .asInt()
                        == 0
                && site.app.count("messaging_outgoing") == 0);

        assertThat(TestKafka.readOnce(topic))
                .map(record -> record.key() + record.value().length())
                .containsExactly("a5", "b60000", "b5");
        assertThat(site.get("/audit?size=500").json().toString())
                .contains("outbox record " + first, "refused outbox records for " + topic);
    }

    @Test
    void theOverviewCountsByHandlerTopicAndExceptionType() {
        site.fail("a", "b", "invalid");

        JsonNode overview = site.get("").json();

        assertThat(overview.get("total").asInt()).isEqualTo(3);
        assertThat(overview.at("/handlers/orders").toString())
                .contains("\"deadLetters\":3", "\"inbox\":0", "\"state\":\"RUNNING\"");
        assertThat(overview.get("byTopic").toString()).isEqualTo("{\"" + site.app.topic + "\":3}");
        assertThat(overview.get("byExceptionType").toString())
                .isEqualTo("{\"java.lang.IllegalArgumentException\":1,\"java.lang.IllegalStateException\":2}");
    }

    @Test
    void oneCauseIsReplayedAndTheOtherDiscarded() {
        site.fail(IntStream.range(0, 40)
                .mapToObj(i -> i % 4 == 3 ? "invalid" : "order " + i)
                .toArray(String[]::new));
        JsonNode groups = site.get("/groups").json().get("items");
        assertThat(groups.findValuesAsString("count")).containsExactly("30", "10");
        String mendable = groups.get(0).get("id").asString();
        site.orders.mended = true;

        JsonNode dryRun =
                site.post("/replay", Map.of("group", mendable, "dryRun", true)).json();
        assertThat(dryRun.get("count").asInt()).isEqualTo(30);
        assertThat(dryRun.get("note").asString()).contains("overtaken before its turn is skipped");
        assertThat(site.get("/list").json().findValuesAsString("state")).containsOnly("DEAD");

        assertThat(succeeded(site.post("/replay", Map.of("group", mendable, "limit", 10))))
                .isEqualTo(10);
        assertThat(succeeded(site.post("/replay?group=" + mendable, ""))).isEqualTo(20);
        site.post("/discard", Map.of("group", groups.get(1).get("id").asString()))
                .json();

        assertThat(site.deadLetters()).isZero();
        assertThat(site.orders.handled).hasSize(30);
        JsonNode audit = site.get("/audit?size=3").json();
        assertThat(audit.findValuesAsString("action")).containsExactly("DISCARD", "REPLAY", "REPLAY");
        assertThat(audit.findValuesAsString("actor")).containsOnly("anonymous");
    }

    @Test
    void everyFilterNarrowsAQuery() {
        site.fail("a", "b", "invalid");

        Map.of(
                        "handler=orders&topic=" + site.app.topic,
                        3,
                        "handler=other",
                        0,
                        "topic=other",
                        0,
                        "key=k1",
                        1,
                        "keyBase64=azE=",
                        1,
                        "exception=java.lang.IllegalStateException",
                        2,
                        "from=2999-01-01T00:00:00Z",
                        0,
                        "to=2001-01-01T00:00:00%2B02:00",
                        0)
                .forEach((filter, count) -> {
                    assertThat(site.get("/count?" + filter).json().get("total").asInt())
                            .as(filter)
                            .isEqualTo(count);
                    assertThat(site.get("/list?" + filter).json().get("items")).hasSize(count);
                    assertThat(site.get("/timeline?" + filter).json().findValues("count").stream()
                                    .mapToInt(JsonNode::asInt)
                                    .sum())
                            .isEqualTo(count);
                });
    }

    @Test
    void pagesGiveEveryIdOnceAsAString() {
        List<String> ids = site.fail("a", "b", "c");

        JsonNode first = site.get("/list?size=2").json();
        JsonNode second =
                site.get("/list?size=2&after=" + first.get("next").asString()).json();

        assertThat(Stream.of(first, second)
                        .flatMap(page -> page.findValues("id").stream())
                        .map(JsonNode::stringValue))
                .containsExactlyInAnyOrderElementsOf(ids);
        assertThat(second.get("next").isNull()).isTrue();
    }

    @Test
    void valuesAreDecodedAndNullStaysDistinctFromEmpty() {
        ProducerRecord<byte[], byte[]> binary =
                new ProducerRecord<>(site.app.topic, new byte[0], new byte[] {0, (byte) 0xff});
        binary.headers().add("trace", "é".getBytes(UTF_8)).add("trace", null);
        List<String> ids = site.fail(List.of(
                binary,
                TestKafka.record(site.app.topic, null, null),
                TestKafka.record(site.app.topic, "k", "{\"n\":12345678901234567890.10}")));

        assertThat(site.get("/" + ids.get(0)).body())
                .contains("\"key\":{\"format\":\"text\",\"size\":0,\"text\":\"\"}")
                .contains("\"value\":{\"format\":\"binary\",\"size\":2,\"base64\":\"AP8=\"}")
                .contains("[{\"name\":\"trace\",\"value\":{\"format\":\"text\",\"size\":2,\"text\":\"é\"}},"
                        + "{\"name\":\"trace\",\"value\":{\"format\":\"null\"}}]");
        assertThat(site.get("/" + ids.get(1)).body())
                .contains("\"key\":{\"format\":\"null\"},\"value\":{\"format\":\"null\"}");
        JsonNode json = site.get("/" + ids.get(2)).json();
        assertThat(json.at("/value/format").asString()).isEqualTo("json");
        assertThat(json.at("/value/text").asString()).isEqualTo("{\"n\":12345678901234567890.10}");
    }

    @Test
    void anEditDeliversExactlyTheBytesGiven() {
        List<String> ids = site.fail("a", "b", "c", "d");
        site.orders.mended = true;

        site.post("/" + ids.get(0) + "/edit", Map.of("value", "{\"n\":9007199254740993}"))
                .json();
        site.post("/" + ids.get(1) + "/edit", Map.of("valueBase64", "AP8=")).json();
        site.post("/" + ids.get(2) + "/edit", Map.of("value", "")).json();
        site.post("/" + ids.get(3) + "/edit", Map.of("tombstone", true)).json();

        site.awaitDeadLetters(0);
        assertThat(site.orders.handled)
                .containsExactly(
                        "{\"n\":9007199254740993}".getBytes(UTF_8), new byte[] {0, (byte) 0xff}, new byte[0], null);
        assertThat(site.get("/" + ids.get(0) + "/history").json().findValuesAsString("text"))
                .containsExactly("a");
    }

    @Test
    void theHistoryOfADiscardedDeadLetterNamesTheActor() {
        String id = site.fail("a").get(0);

        site.post("/" + id + "/discard", "{}").json();

        JsonNode history = site.get("/" + id + "/history").json();
        assertThat(history.findValuesAsString("event")).containsExactly("DISCARDED");
        assertThat(history.findValuesAsString("actor")).containsExactly("anonymous");
    }

    @Test
    void anEditThatFailsAgainShowsItsOriginalAndItsHistory() {
        String id = site.fail("invalid").get(0);

        assertThat(succeeded(site.post("/" + id + "/edit", Map.of("value", "still invalid"))))
                .isZero();

        JsonNode detail = site.get("/" + id).json();
        assertThat(detail.at("/originalValue/text").asString()).isEqualTo("invalid");
        assertThat(detail.at("/failure/message").asString()).isEqualTo("still invalid");
        assertThat(detail.findValuesAsString("event")).containsExactly("FAILED", "EDITED", "REPLAYED", "FAILED");
        assertThat(site.get("/" + id + "/history").json().get("items")).isEqualTo(detail.get("history"));
        assertThat(site.get("/audit").json().at("/items/0/progress").toString())
                .contains("\"failedAgain\":1", "IllegalArgumentException at");
        assertRefused(site.post("/" + id + "/edit", Map.of("value", "late", "edits", 0)), "409", "has edited");
    }

    @Test
    void aHandlerIsPausedResumedStoppedAndStarted() {
        Map<String, String> states = new LinkedHashMap<>();
        states.put("pause", "PAUSED");
        states.put("resume", "RUNNING");
        states.put("stop", "NOT_STARTED");
        states.put("start", "RUNNING");

        states.forEach((command, state) -> {
            site.post("/handlers/orders/" + command, "{}").json();
            await().untilAsserted(() -> assertThat(
                            site.get("/handlers/orders").json().get("state").asString())
                    .isEqualTo(state));
        });

        assertThat(site.get("/handlers").json().at("/items/0/lag").isNumber()).isTrue();
    }

    @Test
    void anEditDuringAReplayIsAConflict() {
        String id = site.fail("invalid").get(0);
        site.post("/handlers/orders/pause", "{}").json();
        await().until(() -> site.get("/handlers/orders").body().contains("PAUSED"));
        Site.Answer replay = site.post("/" + id + "/replay", "{}");

        Site.Answer edit = site.post("/" + id + "/edit", Map.of("value", "b"));

        site.post("/handlers/orders/resume", "{}").json();
        assertRefused(edit, "409", "being replayed");
        assertThat(succeeded(replay)).isZero();
    }

    @Test
    void withoutTheDeadLetterTableTheOverviewStillShowsTheHandlers() {
        site.app.jdbc.execute("alter table messaging_dead_letter rename to away");
        try {
            JsonNode overview = site.get("").json();

            assertThat(overview.get("total").isNull()).isTrue();
            assertThat(overview.get("deadLettersUnavailable").asString()).isNotBlank();
            assertThat(overview.at("/handlers/orders/inbox").asInt()).isZero();
            assertThat(site.get("/list").status()).isEqualTo(503);
        } finally {
            site.app.jdbc.execute("alter table away rename to messaging_dead_letter");
        }
    }

    @Test
    void aReplayIsNotFinishedWhileItIsBeingQueued() throws Exception {
        site.fail(3);
        site.orders.mended = true;
        CompletableFuture<Site.Answer> replay;
        try (Connection lock = site.lockPositions()) {
            replay = CompletableFuture.supplyAsync(
                    () -> site.post("/replay", Map.of("all", true, "requestId", "early")));
            JsonNode entry = await().until(
                            () -> site.get("/audit?requestId=early").json().at("/items/0"), JsonNode::isObject);

            assertThat(entry.get("stage").asString()).isEqualTo("WORKING");
            assertThat(site.get("/replays/" + entry.get("actionId").asString()).body())
                    .contains("\"finished\":false,\"total\":3,\"queued\":3");
            lock.rollback();
        }
        assertThat(succeeded(replay.get())).isEqualTo(3);
    }

    @Test
    void aDeadLetterThatHasGoneDoesNotBlockTheOthers() {
        List<String> ids = site.fail(3);
        site.post("/" + ids.get(1) + "/discard", "{}").json();

        JsonNode result =
                site.post("/discard", Map.of("ids", String.join(",", ids))).json();

        assertThat(result.get("count").asInt()).isEqualTo(2);
        assertThat(result.get("skipped").toString()).contains("\"count\":1", ids.get(1));
    }

    @Test
    void theWordsOfThePageFilterAndTheAuditTrailNamesACause() {
        site.fail("a", "b", "invalid");
        Map.of("NoSuchFieldException", 2, "IllegalArgumentException", 1, "FieldException", 0)
                .forEach((name, count) -> assertThat(site.get("/count?exception=" + name)
                                .json()
                                .get("total")
                                .asInt())
                        .as(name)
                        .isEqualTo(count));

        String group = site.get("/groups").json().at("/items/0/id").asString();
        site.post("/discard", Map.of("group", group)).json();

        assertThat(site.get("/audit").json().at("/items/0/target").asString())
                .contains("NoSuchFieldException at", "Orders.handle")
                .doesNotContain(group);
    }

    @Test
    void aBodyThatIsTooLargeIsRefusedWithTheLimitWhetherOrNotItSaysItsLength() {
        String id = site.fail("a").get(0);
        String ids = "{\"ids\":\"" + "1,".repeat(10 << 20) + "1\"}";
        Function<String, Site.Answer> inChunks = body -> Site.send(site.request("/discard")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.fromPublisher(HttpRequest.BodyPublishers.ofString(body))));

        assertRefused(site.post("/discard", ids), "413", "limit of 1 MB");
        assertRefused(inChunks.apply(ids), "413", "limit of 1 MB");
        assertRefused(
                site.post("/" + id + "/edit", "{\"value\":\"" + "x".repeat(12 << 20) + "\"}"), "413", "limit of 12 MB");
        assertThat(site.post("/" + id + "/edit", Map.of("valueBase64", "A".repeat(11 << 20), "edits", 1))
                        .status())
                .isEqualTo(409);
        assertThat(inChunks.apply("{\"all\":true}").json().get("count").asInt()).isOne();
    }

    @Test
    void aReplayThatMostlyFailsStopsUnlessItIsToKeepGoing() {
        site.fail(200);

        Site.Answer stopped = site.post("/replay", Map.of("all", true));
        succeeded(stopped);
        JsonNode progress = site.get(
                        "/replays/" + stopped.json().get("actionId").asString())
                .json();

        assertThat(progress.toString()).contains("\"failedAgain\":50,\"cancelled\":150", "FAILING");
        assertThat(site.app.count("messaging_dead_letter where replays = 0")).isEqualTo(150);
        succeeded(site.post("/replay", Map.of("all", true, "keepGoing", true)));
        assertThat(site.app.count("messaging_dead_letter where replays = 0")).isZero();
    }

    @Test
    void aSelectionIsExportedAsJsonLinesInPages() {
        site.fail("a\nb", "c", "invalid");

        Site.Answer first = site.get("/export?exception=IllegalStateException&size=1");
        Site.Answer rest = site.get("/export?exception=IllegalStateException&after="
                + first.response().headers().firstValue("Next-After").orElseThrow());

        assertThat((first.body() + rest.body())
                        .lines()
                        .map(line -> JsonMapper.shared()
                                .readTree(line)
                                .at("/value/text")
                                .asString()))
                .containsExactly("a\nb", "c");
        assertThat(rest.response().headers().firstValue("Next-After")).isEmpty();
        assertThat(site.get("/list").json().get("items").findValuesAsString("text"))
                .containsExactlyInAnyOrder("k0", "k1", "k2");
    }

    @Test
    void theLagGaugesCountWhatKafkaHoldsBehindAPauseAndItsAge() {
        site.pause("orders");
        long anHourAgo = System.currentTimeMillis() - 3_600_000;
        TestKafka.send(List.of(
                new ProducerRecord<>(site.app.topic, null, anHourAgo, null, new byte[1]),
                TestKafka.record(site.app.topic, null, "new")));
        MeterRegistry meters = site.context.getBean(MeterRegistry.class);

        await().atMost(ofSeconds(40))
                .until(() -> meters.get("messaging.lag.age").gauge().value() >= 3_600);

        assertThat(meters.get("messaging.lag").gauge().value()).isEqualTo(2);
        assertThat(meters.get("messaging.read.blocked").gauge().value()).isZero();
        site.post("/handlers/orders/resume", "{}").json();
        site.awaitDeadLetters(2);
        assertThat(site.context.getBean(Diagnostics.class).lags()).containsEntry("orders", new Lag(0, Duration.ZERO));
    }

    @Test
    void aBadReadIsRefusedWithItsCause() {
        """
        /list?size=0                 | 400 | 'size' must be a whole number from 1 to 1000
        /list?size=ten               | 400 | not 'ten'
        /list?after=nonsense         | 400 | 'after'
        /list?handlr=orders          | 400 | Unknown parameter 'handlr'
        /list?handler=a&handler=b    | 400 | exactly one value
        /groups?from=yesterday       | 400 | 'from' must be a time
        /groups?group=7              | 400 | hexadecimal
        /count?keyBase64=!           | 400 | not valid base64
        /timeline?buckets=1          | 400 | 'buckets'
        ?handler=orders              | 400 | takes none
        /99999999999999999999        | 400 | An id must be a whole number
        /7                           | 404 | no dead letter 7
        /7/history                   | 404 | no dead letter 7
        /seven                       | 404 | An {id} is a whole number
        /replays/777777              | 404 | no replay
        /handlers/nobody             | 404 | no handler 'nobody'
        /handlers/orders/waiting     | 400 | Give the key
        /discard?all=true            | 404 | no GET /discard
        """.lines()
                .map(EndpointTest::cells)
                .forEach(row -> assertRefused(site.get(row.get(0)), row.get(1), row.get(2)));
    }

    @Test
    void aBadWriteIsRefusedWithItsCauseAndChangesNothing() {
        String id = site.fail("a").get(0);
        JsonNode audit = site.get("/audit").json();

        """
        /discard         | {}                                    | 400 | for every dead letter
        /discard         | {"all":false}                         | 400 | for every dead letter
        /discard         | {"all":"yes"}                         | 400 | true or false
        /discard         | {"handler":"orders","grop":"x"}       | 400 | Unknown parameter 'grop'
        /discard?grop=x  | {"handler":"orders"}                  | 400 | Unknown parameter 'grop'
        /discard         | {"handler":"orders","group":null}     | 400 | not null
        /discard         | {"handler":"orders","topic":""}       | 400 | topic
        /discard         | {"all":true,"dryrun":true}            | 400 | Unknown parameter 'dryrun'
        /discard         | {"all":true,"topic":"x"}              | 400 | exactly one
        /discard         | {"ids":"ID,"}                         | 400 | An id must be
        /discard         | {"ids":"7,8"}                         | 404 | 7
        /discard         | {"header":"tenant"}                   | 400 | tenant=north
        /replay          | {"all":true,"perSecond":0}            | 400 | 'perSecond'
        /replay          | {"all":true,"requestId":"a b"}        | 400 | 'requestId'
        /replays/77777/cancel | {}                               | 404 | no replay
        /handlers/orders/give-up | {}                            | 400 | either 'group'
        /handlers/orders/retry | {"all":true}                    | 404 | waits after a failure
        /replay          | {"all":true,"limit":0}                | 400 | 'limit'
        /ID/discard;dryRun=true | {}                             | 400 | would be ignored
        /ID/discard?dryRun=true | {"dryRun":false}               | 400 | in the query and another in the body
        /ID/discard      | {"all":true}                          | 400 | Unknown parameter 'all'
        /ID/edit         | {}                                    | 400 | exactly one
        /ID/edit         | {"value":"x","tombstone":true}        | 400 | exactly one
        /ID/edit         | {"value":"\\ud800"}                   | 400 | not valid Unicode
        /handlers/x/pause | {}                                   | 404 | no handler 'x'
        """.replace("ID", id)
                .lines()
                .map(EndpointTest::cells)
                .forEach(row -> assertRefused(site.post(row.get(0), row.get(1)), row.get(2), row.get(3)));

        assertThat(site.deadLetters()).isOne();
        assertThat(site.get("/audit").json()).isEqualTo(audit);
    }

    @Test
    void noWriteAcceptsWhatAFormOrASimpleRequestCanSend() {
        String id = site.fail("a").get(0);
        JsonNode audit = site.get("/audit").json();
        List<String> types =
                List.of("", "text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x");

        for (String path : List.of("/discard?all=true", "/" + id + "/replay", "/handlers/orders/pause")) {
            for (String type : types) {
                for (String body : List.of("", type.startsWith("multipart") ? "--x--" : "{}")) {
                    HttpRequest.Builder request = site.request(path).POST(HttpRequest.BodyPublishers.ofString(body));
                    assertThat(Site.send(type.isEmpty() ? request : request.header("Content-Type", type))
                                    .status())
                            .as("%s as '%s'", path, type)
                            .isEqualTo(415);
                }
            }
        }

        assertThat(site.get("/audit").json()).isEqualTo(audit);
    }

    private static List<String> cells(String row) {
        return Stream.of(row.split("\\|", -1)).map(String::strip).toList();
    }

    private static void assertRefused(Site.Answer answer, String status, String cause) {
        assertThat(answer.status() + " " + answer.body()).startsWith(status).contains(cause);
    }

    /** Waits for a replay to finish. */
    private static int succeeded(Site.Answer replay) {
        String path = "/replays/" + replay.json().get("actionId").stringValue();
        return await().until(
                        () -> site.get(path).json(),
                        progress -> progress.get("finished").asBoolean())
                .get("succeeded")
                .asInt();
    }
}
