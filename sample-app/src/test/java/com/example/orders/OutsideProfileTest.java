package com.example.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.local.LocalPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class OutsideProfileTest {

    private final SpringApplicationBuilder outside = new SpringApplicationBuilder(OrdersApplication.class)
            .profiles("outside")
            .properties("server.port=0", "spring.main.banner-mode=off", "logging.level.root=warn");

    @Test
    @Tag("slow")
    void importsFromTheGivenKafkaIntoPostgreSqlAndKeepsTheSafeDefaults() throws Exception {
        try (LocalKafka kafka = LocalKafka.start();
                LocalPostgres postgres = LocalPostgres.start()) {
            kafka.createTopic("orders", 2);
            kafka.createTopic("parcels", 1);
            LocalDatabase database = postgres.createDatabase();
            try (ConfigurableApplicationContext application = outside.run(
                    "--spring.kafka.bootstrap-servers=" + kafka.bootstrapServers(),
                    "--spring.datasource.url=" + database.url(),
                    "--spring.datasource.username=" + database.user())) {
                Client client = Client.of(application);

                client.order("book");
                client.order("piano");

                client.awaitCounts(1, 1);
                assertThat(client.post("/demo/flood", "").statusCode()).isEqualTo(404);
                assertThat(client.newestDeadLetter())
                        .contains("UnknownProductException")
                        .doesNotContain("piano");
                assertThat(client.post("/actuator/deadletters/discard", "{\"all\":true}")
                                .statusCode())
                        .isBetween(403, 405);
                assertThat(client.deadLetters()).isEqualTo(1);
            }
        }
    }

    @Test
    void refusesToStartWithoutTheServersAddresses() {
        assertThatThrownBy(outside::run)
                .hasMessageContaining("spring.kafka.bootstrap-servers")
                .hasMessageContaining("spring.datasource.url");
    }
}
