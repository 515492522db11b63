package io.messagingfailure.habits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The settings that the dead letters of undecodable records name, as an application sets them. */
class DecodingSettingsTest extends HabitsTest {

    record Sale(int quantity, Instant at) {}

    record Handlers(Rows rows) {

        @BatchHandler(name = "latin", topics = "cities", groupId = "latin")
        void latin(String city) {
            rows.insert(city);
        }

        @BatchHandler(name = "unicode", topics = "cities")
        void unicode(String city) {
            rows.insert(city);
        }

        @BatchHandler(topics = "sales")
        void sale(Sale sale) {
            rows.insert(sale.quantity() + " at " + sale.at());
        }
    }

    @Test
    void theEncodingIsSetForEachHandler() {
        var sent = messaging.send("cities", "Köln".getBytes(ISO_8859_1));

        assertThat(rows.all()).containsExactly("Köln");
        assertThat(sent.forHandler("unicode").deadLetter().failure().message()).contains("value.deserializer.encoding");
    }

    @Test
    void jacksonsPropertiesWin() {
        messaging.send("sales", "{\"quantity\":2.9,\"at\":1772317800000}");

        assertThat(rows.all()).containsExactly("2 at 2026-02-28T22:30:00Z");
    }
}
