package io.messagingfailure.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import feign.Feign;
import feign.RequestLine;
import feign.RetryableException;
import feign.Retryer;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.zip.GZIPInputStream;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.Buffer;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.http.impl.client.BasicResponseHandler;
import org.apache.http.impl.client.HttpClientBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

class HttpClientsTest extends ClientTest {

    private static final HttpClient JDK_CLIENT = HttpClient.newHttpClient();
    private static final OkHttpClient OK_CLIENT = new OkHttpClient();

    interface Api {

        @RequestLine("GET /")
        String get();
    }

    enum Client {
        JDK,
        URL_CONNECTION,
        OK_HTTP,
        REACTOR_NETTY,
        APACHE_4,
        APACHE_5,
        REST_CLIENT,
        WEB_CLIENT,
        FEIGN;

        Object get(int port) throws Exception {
            String url = MockServer.url(port);
            return switch (this) {
                case JDK ->
                    JDK_CLIENT.send(
                            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
                case URL_CONNECTION -> {
                    try (InputStream body = URI.create(url).toURL().openStream()) {
                        yield body.readAllBytes();
                    }
                }
                case OK_HTTP -> okHttp(OK_CLIENT, url);
                case REACTOR_NETTY ->
                    reactor.netty.http.client.HttpClient.newConnection()
                            .get()
                            .uri(url)
                            .responseContent()
                            .aggregate()
                            .asString()
                            .block();
                case APACHE_4 -> {
                    try (var client =
                            HttpClientBuilder.create().disableAutomaticRetries().build()) {
                        yield client.execute(
                                new org.apache.http.client.methods.HttpGet(url), new BasicResponseHandler());
                    }
                }
                case APACHE_5 -> {
                    try (var client =
                            HttpClients.custom().disableAutomaticRetries().build()) {
                        yield client.execute(new HttpGet(url), new BasicHttpClientResponseHandler());
                    }
                }
                case REST_CLIENT ->
                    RestClient.builder()
                            .requestFactory(new JdkClientHttpRequestFactory(JDK_CLIENT))
                            .build()
                            .get()
                            .uri(url)
                            .retrieve()
                            .body(String.class);
                case WEB_CLIENT ->
                    WebClient.create(url)
                            .get()
                            .retrieve()
                            .bodyToMono(String.class)
                            .block();
                case FEIGN ->
                    Feign.builder()
                            .retryer(Retryer.NEVER_RETRY)
                            .target(Api.class, url)
                            .get();
            };
        }
    }

    private static String okHttp(OkHttpClient client, String url) throws IOException {
        try (Response response =
                client.newCall(new Request.Builder().url(url).build()).execute()) {
            return response.body().string();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedConnectionIsTransient(Client client) throws IOException {
        int port = server.refusing();

        assertTransient(() -> client.get(port));
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionThatClosesBeforeTheReplyIsTransient(Client client) throws IOException {
        int port = server.hangingUp();

        assertTransient(() -> client.get(port));
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionThatClosesDuringTheReplyIsTransient(Client client) throws IOException {
        int port = server.http(request -> "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nhalf");

        assertTransient(() -> client.get(port));
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OK_HTTP", "REACTOR_NETTY", "APACHE_4", "APACHE_5"})
    void aReplyThatIsShorterThanItsLengthIsTransient(Client client) throws IOException {
        int port = server.http(request -> "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf");

        assertTransient(() -> client.get(port));
    }

    @Test
    void aConnectionThatClosesDuringAnUploadIsTransient() throws IOException {
        URI uri = URI.create(MockServer.url(server.serving((in, out) -> MockServer.line(in))));
        HttpRequest upload = HttpRequest.newBuilder(uri)
                .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[8 << 20]))
                .build();

        assertTransient(() -> JDK_CLIENT.send(upload, HttpResponse.BodyHandlers.discarding()));
    }

    @Test
    void aConnectionThatClosesDuringTheTlsHandshakeIsTransient() throws IOException {
        int port = server.serving((in, out) -> {
            DataInputStream hello = new DataInputStream(in);
            hello.skipNBytes(3);
            hello.skipNBytes(hello.readUnsignedShort());
        });
        String url = "https://" + MockServer.HOST + ":" + port;

        assertTransient(() -> okHttp(OK_CLIENT, url));
        assertTransient(() -> JDK_CLIENT.send(
                HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding()));
    }

    @Test
    void okHttpsCallTimeoutIsTransient() throws IOException {
        String url = MockServer.url(server.silent());

        assertTransient(
                () -> okHttp(OK_CLIENT.newBuilder().callTimeout(ofMillis(50)).build(), url));
    }

    @Test
    void aPayloadThatEndsEarlyIsNotTransient() {
        assertNotTransient(() -> new DataInputStream(new ByteArrayInputStream(new byte[1])).readLong());
        assertNotTransient(() -> new GZIPInputStream(new ByteArrayInputStream(new byte[1])).close());
        assertNotTransient(() -> new Buffer().readUtf8LineStrict());
    }

    @Test
    void aReplyThatTheApplicationCannotReadIsNotTransient() throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(MockServer.url(server.answering(200, "text"))))
                .build();

        assertNotTransient(() -> JDK_CLIENT.send(
                request,
                info -> HttpResponse.BodySubscribers.mapping(
                        HttpResponse.BodySubscribers.ofString(UTF_8), Integer::valueOf)));
    }

    @ParameterizedTest
    @EnumSource(names = {"APACHE_4", "APACHE_5", "REST_CLIENT", "WEB_CLIENT", "FEIGN"})
    void onlyTheStatusesOfAnOutageAreTransient(Client client) throws IOException {
        for (int status : new int[] {429, 503, 400, 404, 500}) {
            int port = server.answering(status, "{}");

            assertTransient(status == 429 || status == 503, () -> client.get(port));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_CLIENT", "WEB_CLIENT", "FEIGN"})
    void retryAfterIsHonoured(Client client) throws IOException {
        int port = server.answering(429, "{}", "retry-after: 30");

        assertRetriedAfter(ofSeconds(30), () -> client.get(port));
    }

    @Test
    void theTimeThatAFeignErrorDecoderPassesOnIsHonoured() throws IOException {
        Long time = messaging.now().plusSeconds(30).toEpochMilli();
        Api api = Feign.builder()
                .retryer(Retryer.NEVER_RETRY)
                .errorDecoder((method, reply) -> new RetryableException(
                        reply.status(), "busy", reply.request().httpMethod(), time, reply.request()))
                .target(Api.class, MockServer.url(server.answering(429, "{}")));

        assertRetriedAfter(ofSeconds(30), api::get);
    }
}
