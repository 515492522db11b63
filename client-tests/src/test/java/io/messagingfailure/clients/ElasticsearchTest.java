package io.messagingfailure.clients;

import static java.time.Duration.ofSeconds;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.json.jackson.Jackson3JsonpMapper;
import co.elastic.clients.transport.ElasticsearchTransport;
import co.elastic.clients.transport.rest5_client.Rest5ClientTransport;
import co.elastic.clients.transport.rest5_client.low_level.Rest5Client;
import co.elastic.clients.transport.rest_client.RestClientTransport;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.http.HttpHost;
import org.elasticsearch.client.RestClient;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElasticsearchTest extends ClientTest {

    enum Client {
        REST_5,
        OLDER_REST;

        void index(int port) throws IOException {
            ElasticsearchTransport transport = this == REST_5
                    ? new Rest5ClientTransport(
                            Rest5Client.builder(URI.create(MockServer.url(port)))
                                    .build(),
                            new Jackson3JsonpMapper())
                    : new RestClientTransport(
                            RestClient.builder(new HttpHost(MockServer.HOST, port))
                                    .build(),
                            new Jackson3JsonpMapper());
            try (ElasticsearchClient client = new ElasticsearchClient(transport)) {
                client.index(request -> request.index("orders").id("1").document(Map.of()));
            }
        }
    }

    private int failingWith(int status, String header) throws IOException {
        String body = "{\"error\":{\"type\":\"mock\",\"reason\":\"mock\"},\"status\":" + status + "}";
        return server.answering(status, body, "X-Elastic-Product: Elasticsearch", header);
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheStatusesOfAnOutageAreTransient(Client client) throws IOException {
        for (int status : new int[] {429, 503, 400, 409}) {
            int port = failingWith(status, "Server: mock");

            assertTransient(status == 429 || status == 503, () -> client.index(port));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionThatClosesBeforeTheReplyIsTransient(Client client) throws IOException {
        int port = server.hangingUp();

        assertTransient(() -> client.index(port));
    }

    @ParameterizedTest
    @EnumSource
    void retryAfterIsHonouredFromTheServerAndFromAProxy(Client client) throws IOException {
        int busy = failingWith(429, "Retry-After: 30");
        int down = failingWith(503, "Retry-After: 30");
        int proxy = server.answering(429, "<html/>", "Content-Type: text/html", "Retry-After: 30");

        assertRetriedAfter(ofSeconds(30), () -> client.index(busy));
        assertRetriedAfter(ofSeconds(30), () -> client.index(down));
        assertRetriedAfter(ofSeconds(30), () -> client.index(proxy));
    }
}
