package io.messagingfailure.internal.health;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.support.ScriptedHandler;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

@Timeout(40)
class HealthTest {

    static class Texts {

        final ScriptedHandler script = new ScriptedHandler();

        @BatchHandler(name = "texts", topics = "${topic}")
        void handle(List<String> texts) {
            script.handle(texts);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "down,   dead-letter.on-bypass=pause,          PAUSED,    UP",
        "opaque, dead-letter.outage-guard.threshold=1, SUSPENDED, UP",
        "down,   dead-letter.on-bypass=stop-handler,   STOPPED,   DOWN"
    })
    void onlyAHandlerThatCannotRecoverByItselfIsDown(String text, String property, String state, String status) {
        Texts texts = new Texts();
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            HealthIndicator indicator = app.bean("texts", texts)
                    .bean("rules", ScriptedHandler.rules())
                    .with("messaging." + property)
                    .start()
                    .getBean("messagingHealthIndicator", HealthIndicator.class);
            assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);

            TestKafka.send(app.topic, "secret", text + " secret");

            Health health = await().atMost(ofSeconds(20))
                    .until(indicator::health, now -> now.toString().contains("state=" + state));
            assertThat(health.getStatus().getCode()).isEqualTo(status);
            assertThat(health.getDetails().toString()).contains("reason=").doesNotContain("secret");
        }
    }
}
