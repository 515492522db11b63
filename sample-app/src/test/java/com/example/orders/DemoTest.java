package com.example.orders;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.local.LastingPostgres;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** Runs the tour with hold-key in a process of its own, kills that, and starts the sample again on the same data. */
@Tag("slow")
class DemoTest {

    private static final String IMPORTER = "com.example.orders.importer.";
    private static final String HANDLER = "/actuator/deadletters/handlers/orders";

    @TempDir
    static Path data;

    static String tour;
    static int importedAfterRestart;
    static int deadLettersAfterRestart;
    static JsonNode handlerAfterRestart;
    static JsonNode auditAfterRestart;
    static ConfigurableApplicationContext application;
    static Client client;

    @BeforeAll
    static void runTheTourThenKillAndRestart() throws Exception {
        List<String> arguments = List.of("--server.port=0", "--demo.data=" + data, "--demo.flood-size=400");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                OrdersApplication.class.getName()));
        command.addAll(arguments);
        command.add("--messaging.dead-letter.hold-key=true");
        Path log = data.resolve("console.log");
        Process first = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(ofSeconds(90))
                    .until(() -> !first.isAlive() || Files.readString(log).contains("/demo/fix"));
            tour = Files.readString(log);
            assertThat(first.isAlive()).as(tour).isTrue();
            Matcher address = Pattern.compile("http://[\\d.:]+").matcher(tour);
            assertThat(address.find()).isTrue();
            new Client(address.group()).post(HANDLER + "/pause", "{}");
        } finally {
            first.destroyForcibly().waitFor();
        }
        // The database's process ends with the one that was killed.
        await().until(() -> !Files.exists(data.resolve("postgres/data/postmaster.pid")));
        application = SpringApplication.run(OrdersApplication.class, arguments.toArray(String[]::new));
        client = Client.of(application);
        importedAfterRestart = client.imported();
        deadLettersAfterRestart = client.deadLetters();
        handlerAfterRestart = client.json(HANDLER);
        auditAfterRestart = client.json("/actuator/deadletters/audit");
        client.post(HANDLER + "/resume", "{}");
    }

    @AfterAll
    static void stop() {
        if (application != null) {
            application.close();
        }
    }

    @Test
    void theTourShowsPoisonARetryAndAnOutageInAFewLines() {
        assertThat(tour)
                .containsSubsequence(
                        "1. Poison",
                        "Imported: 4. Dead letters: 1.",
                        "2. Retry",
                        "Imported: 5. Dead letters: 1.",
                        "3. Outage",
                        "spends no retry",
                        "Imported: 8. Dead letters: 1.");
        assertThat(tour.lines()).hasSizeLessThan(35);
    }

    @Test
    void theTourQuotesEveryParcelWithSeveralCallsAtOnce() {
        Matcher quoted =
                Pattern.compile("Quoted: 200 in .* up to (\\d+) calls at once").matcher(tour);

        assertThat(quoted.find()).as(tour).isTrue();
        assertThat(Integer.parseInt(quoted.group(1))).isBetween(2, 64);
    }

    @Test
    void theConsoleIsServedAtThePrintedPath() throws Exception {
        assertThat(tour).containsPattern("http://127\\.0\\.0\\.1:\\d+/actuator/deadletters/console");
        assertThat(client.get("/actuator/deadletters/console").body()).containsIgnoringCase("<html");
    }

    @Test
    void ordersDeadLettersAndAPauseSurviveAKill() {
        assertThat(importedAfterRestart).isEqualTo(8);
        assertThat(deadLettersAfterRestart).isEqualTo(1);
        assertThat(handlerAfterRestart.hasNonNull("pause")).isTrue();
        assertThat(auditAfterRestart.at("/items/0/action").asString()).isEqualTo("PAUSE");
    }

    @Test
    void aSecondInstanceIsKeptAwayFromTheData() {
        assertThatThrownBy(() -> LastingPostgres.start(data.resolve("postgres")))
                .hasMessageContaining("Another instance is running");
    }

    @Test
    void anOrderIsImportedAndOneForAnUnknownProductIsDeadLettered() throws Exception {
        int imported = client.imported();
        int deadLetters = client.deadLetters();

        client.order("mug");
        client.order("piano");

        client.awaitCounts(imported + 1, deadLetters + 1);
        assertThat(client.newestDeadLetter()).contains("piano");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"product":"pen","quantity":1}                    | customer must be a text
            {"customer":"ada","product":" ","quantity":1}     | product must be a text
            {"customer":"a\\tb","product":"pen","quantity":1} | customer must not hold control characters
            {"customer":"ada","product":"pen"}                | quantity must be 1 or more, but is missing
            {"customer":"ada","product":"pen","quantity":1.5} | The value of quantity does not fit
            {"customer":"ada"                                 | Send one JSON object
            []                                                | Send one JSON object
            """)
    void aBadOrderIsRefusedWithItsCause(String body, String cause) throws Exception {
        HttpResponse<String> response = client.post("/orders", body);

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains(cause);
    }

    @Test
    void aQuantityOfZeroMakesADeadLetterThatAnEditMends() throws Exception {
        int imported = client.imported();
        int deadLetters = client.deadLetters();
        HttpResponse<String> placed =
                client.post("/orders", "{\"customer\":\"eve\",\"product\":\"pen\",\"quantity\":0}");
        assertThat(placed.statusCode()).isEqualTo(202);
        client.awaitCounts(imported, deadLetters + 1);

        String id = client.json("/actuator/deadletters/list?key=eve")
                .at("/items/0/id")
                .asString();
        String mended =
                placed.body().replace("\"quantity\":0", "\"quantity\":3").replace("\"", "\\\"");
        client.post("/actuator/deadletters/" + id + "/edit", "{\"value\":\"" + mended + "\"}");

        client.awaitCounts(imported + 1, deadLetters);
    }

    @Test
    void aFormCannotStartTheExercise() throws Exception {
        for (String path : List.of("/demo/flood", "/demo/fix")) {
            for (String type : List.of("text/plain", "application/x-www-form-urlencoded")) {
                assertThat(client.post(path, type, "").statusCode()).isEqualTo(415);
            }
        }
    }

    @Test
    void theExerciseCanBeDoneTwice() throws Exception {
        for (int round = 0; round < 2; round++) {
            assertThat(client.post("/actuator/deadletters/discard", "{\"all\":true}")
                            .statusCode())
                    .isEqualTo(200);
            int imported = client.imported();

            client.post("/demo/flood", "");

            JsonNode groups = client.json("/actuator/deadletters/groups").path("items");
            assertThat(groups.values())
                    .extracting(group -> group.path("count").asInt() + " "
                            + group.path("rootCauseType").asString() + " "
                            + group.path("frame").asString())
                    .containsExactly(
                            "300 " + IMPORTER + "UnknownProductException " + IMPORTER + "PriceList.totalOf",
                            "100 " + IMPORTER + "InvalidOrderException " + IMPORTER + "Order.check");

            client.post("/demo/fix", "");
            client.post(
                    "/actuator/deadletters/replay?group=" + groups.at("/0/id").asString(), "{}");
            client.post(
                    "/actuator/deadletters/discard?group=" + groups.at("/1/id").asString(), "{}");

            client.awaitCounts(imported + 300, 0);
        }
    }
}
