package com.example.orders;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.context.ApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Uses the running sample over HTTP. */
record Client(String address) {

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static Client of(ApplicationContext application) {
        return new Client("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port"));
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(address + path)));
    }

    HttpResponse<String> post(String path, String json) throws IOException, InterruptedException {
        return post(path, "application/json", json);
    }

    HttpResponse<String> post(String path, String type, String body) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(address + path))
                .header("Content-Type", type)
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    JsonNode json(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = get(path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body());
    }

    void order(String product) throws IOException, InterruptedException {
        String order = "{\"customer\":\"ada\",\"product\":\"" + product + "\",\"quantity\":2}";
        assertThat(post("/orders", order).statusCode()).isEqualTo(202);
    }

    int imported() throws IOException, InterruptedException {
        return json("/orders").path("imported").asInt();
    }

    int deadLetters() throws IOException, InterruptedException {
        return json("/actuator/deadletters").path("total").asInt();
    }

    String newestDeadLetter() throws IOException, InterruptedException {
        String id = json("/actuator/deadletters/list").at("/items/0/id").asString();
        return json("/actuator/deadletters/" + id).toString();
    }

    void awaitCounts(int imported, int deadLetters) {
        await().atMost(ofSeconds(30)).untilAsserted(() -> {
            assertThat(imported()).as("imported").isEqualTo(imported);
            assertThat(deadLetters()).as("dead letters").isEqualTo(deadLetters);
        });
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.timeout(ofSeconds(30)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
