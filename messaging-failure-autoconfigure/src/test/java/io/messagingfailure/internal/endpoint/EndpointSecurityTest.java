package io.messagingfailure.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs the security set-up of docs/operations.md. */
class EndpointSecurityTest {

    private static Site site;

    @BeforeAll
    static void start() {
        site = new Site(
                List.of(SecuritySetups.Documented.class),
                Site.WRITES,
                "management.endpoint.deadletters.show-values=when-authorized",
                "management.endpoint.deadletters.roles=OPERATE");
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void strangersAndOtherUsersSeeNothing() {
        for (String path : List.of("", "/list", "/console", "/access")) {
            assertThat(site.as(null).get(path).status()).isEqualTo(401);
            assertThat(site.as("customer").get(path).status()).isEqualTo(403);
        }
    }

    @Test
    void aViewerReadsWithoutValuesAndCannotWrite() {
        String id = site.fail("confidential").get(0);

        assertThat(site.as("viewer").get("/" + id).json().toString()).doesNotContain("confidential");
        assertThat(site.get("/console").status()).isEqualTo(200);
        assertThat(site.post("/" + id + "/discard", "{}").status()).isEqualTo(403);
    }

    @Test
    void anOperatorSeesValuesAndWritesUnderTheirOwnName() {
        String id = site.fail("confidential").get(0);

        assertThat(site.as("operator").get("/" + id).body()).contains("confidential");
        site.post("/" + id + "/discard", "{}").json();

        assertThat(site.get("/audit").json().at("/items/0/actor").asString()).isEqualTo("operator");
    }

    @Test
    void aFormCannotWriteEvenWithAnOperatorsCredentials() {
        HttpRequest.Builder form = site.as("operator")
                .request("/discard")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("all=true"));

        assertThat(Site.send(form).status()).isEqualTo(415);
    }

    @Test
    void theManualShowsThisSetUp() throws IOException {
        Matcher block = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/operations.md")).replace("\r", ""));
        String source =
                Files.readString(Path.of("src/test/java/io/messagingfailure/internal/endpoint/SecuritySetups.java"));

        assertThat(block.find()).isTrue();
        assertThat(source).containsIgnoringWhitespaces(block.group(1));
    }
}
