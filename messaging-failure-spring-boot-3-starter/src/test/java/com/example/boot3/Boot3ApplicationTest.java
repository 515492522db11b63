package com.example.boot3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import io.messagingfailure.test.TestMessaging;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.ClassUtils;

/** An application on Boot 3, with the test kit in place of a broker. .ci/outside runs one on real Kafka. */
@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "server.address=127.0.0.1",
            "logging.level.root=warn",
            "spring.jackson.property-naming-strategy=SNAKE_CASE",
            "management.endpoints.web.exposure.include=deadletters,health,metrics",
            "management.endpoint.health.show-details=always",
            "management.endpoint.deadletters.access=unrestricted",
            "management.endpoint.deadletters.show-values=always",
            "spring.kafka.consumer.group-id=shop"
        })
@AutoConfigureTestMessaging
class Boot3ApplicationTest {

    private static final String ENDPOINT = "/actuator/deadletters";
    private static final Order PEN = new Order(2, new Product("PEN"), Instant.parse("2026-03-01T00:30:00Z"));

    record Product(String code) {}

    record Order(int itemCount, Product product, Instant placedAt) {}

    @SpringBootConfiguration
    @EnableAutoConfiguration
    static class Shop {

        private final List<Order> orders = new CopyOnWriteArrayList<>();

        @BatchHandler(name = "orders", topics = "orders")
        void handle(Order order) {
            orders.add(order);
        }

        @Bean
        SimpleModule productsFromText() {
            return new SimpleModule().addDeserializer(Product.class, new JsonDeserializer<>() {
                @Override
                public Product deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                    JsonNode product = parser.readValueAsTree();
                    return new Product((product.isObject() ? product.get("code") : product)
                            .asText()
                            .toUpperCase(Locale.ROOT));
                }
            });
        }
    }

    @Autowired
    private TestMessaging messaging;

    @Autowired
    private TestRestTemplate http;

    @Autowired
    private Shop shop;

    @BeforeEach
    void forgetOrders() {
        shop.orders.clear();
    }

    @Test
    void theApplicationsJackson2ReadsAndWritesWithItsSettingsAndModules() {
        messaging.send("orders", "{\"item_count\":2.0,\"product\":\"pen\",\"placed_at\":\"2026-03-01 00:30:00Z\"}");
        messaging.send("orders", TestMessage.of(PEN).key("ann"));

        assertThat(shop.orders).containsExactly(PEN, PEN);
        assertThat(ClassUtils.isPresent("tools.jackson.core.JsonParser", null)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "{\"item_count\":2.9},spring.jackson.deserialization.accept-float-as-int=true",
        "{\"placed_at\":1772317800000},spring.jackson.deserialization.read-date-timestamps-as-nanoseconds=false",
        "{\"itemCount\":2},no property fits"
    })
    void whatJacksonWouldMisreadIsADeadLetterThatSaysWhy(String json, String advice) {
        SentMessage sent = messaging.send("orders", json);

        assertThat(sent.fate()).isEqualTo(Fate.DEAD_LETTERED);
        assertThat(sent.deadLetter().failure().message()).contains(advice);
    }

    @Test
    void theEndpointShowsAndRepairsADeadLetter() {
        String path = ENDPOINT + "/"
                + messaging.send("orders", "{\"item_count\":2.9}").deadLetter().id();

        JsonNode shown = http.getForObject(path, JsonNode.class);
        assertThat(shown.at("/consumerGroup").asText()).isEqualTo("shop");
        assertThat(shown.at("/value/format").asText()).isEqualTo("json");

        JsonNode result = http.postForObject(path + "/edit", Map.of("value", "{\"item_count\":3}"), JsonNode.class);
        assertThat(result.at("/count").asInt()).as("%s", result).isOne();
        messaging.run();

        assertThat(shop.orders).containsExactly(new Order(3, null, null));
        assertThat(http.getForObject(ENDPOINT, JsonNode.class).at("/total").asText())
                .isEqualTo("0");
    }

    @Test
    void aQueryCannotHideTheDryRunThatTheBodyAsksFor() {
        String path =
                ENDPOINT + "/" + messaging.send("orders", "{").deadLetter().id() + "/discard?dryRun=";

        assertThat(http.postForObject(path + "false", Map.of("dryRun", true), JsonNode.class)
                        .at("/status")
                        .asInt())
                .isEqualTo(400);
        assertThat(http.postForObject(path + "true", json("{}"), JsonNode.class)
                        .at("/count")
                        .asInt())
                .isOne();
        assertThat(http.getForObject(ENDPOINT, JsonNode.class).at("/total").asInt())
                .isOne();
    }

    private static HttpEntity<String> json(String body) {
        HttpHeaders headers = new HttpHeaders();
        headers.setContentType(MediaType.APPLICATION_JSON);
        return new HttpEntity<>(body, headers);
    }

    @Test
    void theConsoleTheHealthAndTheMetersAreThere() {
        messaging.send("orders", PEN);

        assertThat(new String(http.getForObject(ENDPOINT + "/console", byte[].class), UTF_8))
                .contains("<script");
        JsonNode health = http.getForObject("/actuator/health/messaging", JsonNode.class);
        assertThat(health.at("/status").asText()).isEqualTo("UP");
        assertThat(health.at("/details/orders/state").asText()).isNotEmpty();
        assertThat(http.getForObject("/actuator/metrics", String.class)).contains("\"messaging.");
    }
}
