package io.messagingfailure.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessaging;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(
        classes = ApicurioTest.Application.class,
        properties = {
            "spring.kafka.consumer.group-id=avro",
            "spring.main.web-application-type=none",
            "spring.main.banner-mode=off",
            "spring.kafka.consumer.value-deserializer=io.apicurio.registry.serde.avro.AvroKafkaDeserializer",
            "spring.kafka.consumer.properties.apicurio.registry.retry-count=0"
        })
@AutoConfigureTestMessaging
class ApicurioTest {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {

        @BatchHandler(name = "orders", topics = "orders")
        void handle(List<GenericRecord> orders) {}
    }

    private static final int OLD_ID = 1;
    private static final int NEW_ID = 2;
    private static final String SCHEMA = MockServer.reply(200, """
            {"type": "record", "name": "Order", "fields": [{"name": "number", "type": "int"}]}""");

    private static final MockServer SERVER = new MockServer();
    private static volatile String replyForNewId = SCHEMA;

    @Autowired
    TestMessaging messaging;

    @DynamicPropertySource
    static void registry(DynamicPropertyRegistry properties) throws IOException {
        int port = SERVER.http(request -> request.contains("/references")
                ? MockServer.reply(200, "[]")
                : request.contains("/globalIds/" + NEW_ID) ? replyForNewId : SCHEMA);
        properties.add("spring.kafka.consumer.properties.apicurio.registry.url", () -> MockServer.url(port));
    }

    @AfterAll
    static void closeServer() throws IOException {
        SERVER.close();
    }

    private static byte[] order(long schemaId) {
        return ByteBuffer.allocate(10)
                .put((byte) 0)
                .putLong(schemaId)
                .put((byte) 14)
                .array();
    }

    private SentMessage sendNewSchemaAmongOld() {
        List<SentMessage> sent = messaging.sendBatch("orders", List.of(order(OLD_ID), order(NEW_ID), order(OLD_ID)));
        assertThat(sent).extracting(SentMessage::fate).containsExactly(Fate.HANDLED, Fate.WAITING, Fate.HANDLED);
        return sent.get(1);
    }

    /** With status 0 the registry closes the connection. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            503 | <html/>
            503 | {"error_code": 503}
            503 | {"message": "from a gateway"}
            429 | {}
            0   | none
            """)
    void aRecordWithANewSchemaWaitsWhileTheRegistryIsDown(int status, String body) {
        replyForNewId = status == 0 ? "" : MockServer.reply(status, body);
        SentMessage sent = sendNewSchemaAmongOld();

        messaging.advance(ClientTest.AFTER_DEFAULT_RETRIES);
        replyForNewId = SCHEMA;
        messaging.finishRetries();

        assertThat(sent.fate()).isEqualTo(Fate.HANDLED);
    }

    @Test
    void aSchemaThatTheRegistryDoesNotKnowGetsTheDefaultRetries() {
        replyForNewId = MockServer.reply(404, "{\"error_code\": 404, \"name\": \"ArtifactNotFoundException\"}");
        SentMessage sent = sendNewSchemaAmongOld();

        messaging.advance(ClientTest.AFTER_DEFAULT_RETRIES);

        assertThat(sent.deadLetter().attempts()).isEqualTo(4);
    }
}
