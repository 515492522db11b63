package io.messagingfailure.clients;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.net.URI;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbBaseClientBuilder;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

class AwsTest extends ClientTest {

    /** Everything is given, so that the client looks nothing up: no profile, no region and no metadata service. */
    private static <B extends DynamoDbBaseClientBuilder<B, ?>> B aimedAt(
            int port, B builder, Consumer<ClientOverrideConfiguration.Builder> settings) {
        return builder.endpointOverride(URI.create(MockServer.url(port)))
                .region(Region.EU_WEST_1)
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("mock", "mock")))
                .overrideConfiguration(configuration -> settings.accept(configuration
                        .defaultProfileFile(ProfileFile.aggregator().build())
                        .retryStrategy(AwsRetryStrategy.doNotRetry())));
    }

    private static void call(int port, Consumer<ClientOverrideConfiguration.Builder> settings) {
        var http = Apache5HttpClient.builder()
                .proxyConfiguration(ProxyConfiguration.builder()
                        .useEnvironmentVariableValues(false)
                        .useSystemPropertyValues(false)
                        .build());
        try (DynamoDbClient client = aimedAt(port, DynamoDbClient.builder(), settings)
                .httpClientBuilder(http)
                .build()) {
            client.listTables();
        }
    }

    private int failingWith(int status, String code, String... headers) throws IOException {
        return server.answering(status, "{\"__type\":\"" + code + "\"}", headers);
    }

    @ParameterizedTest
    @CsvSource({
        "429,Mock,true",
        "503,ServiceUnavailable,true",
        "400,ThrottlingException,true",
        "400,ProvisionedThroughputExceededException,true",
        "400,ValidationException,false",
        "400,ConditionalCheckFailedException,false"
    })
    void onlyOutagesAndThrottlingAreTransient(int status, String code, boolean expected) throws IOException {
        int port = failingWith(status, code);

        assertTransient(expected, () -> call(port, settings -> {}));
    }

    @Test
    void bothTimeoutsAreTransient() throws IOException {
        int port = server.silent();

        assertTransient(() -> call(port, settings -> settings.apiCallTimeout(ofMillis(50))));
        assertTransient(() -> call(port, settings -> settings.apiCallAttemptTimeout(ofMillis(50))));
    }

    @Test
    void aConnectionThatClosesBeforeTheReplyIsTransient() throws IOException {
        int port = server.hangingUp();
        var netty = NettyNioAsyncHttpClient.builder()
                .proxyConfiguration(software.amazon.awssdk.http.nio.netty.ProxyConfiguration.builder()
                        .useEnvironmentVariableValues(false)
                        .useSystemPropertyValues(false)
                        .build());

        assertTransient(() -> call(port, settings -> {}));
        DynamoDbAsyncClient client = aimedAt(port, DynamoDbAsyncClient.builder(), settings -> {})
                .httpClientBuilder(netty)
                .build();
        assertTransient(() -> client.listTables().join());
        // Closing waits two seconds for Netty's threads.
        new Thread(client::close).start();
    }

    @Test
    void retryAfterIsHonoured() throws IOException {
        int port = failingWith(503, "ServiceUnavailable", "Retry-After: 30");

        assertRetriedAfter(ofSeconds(30), () -> call(port, settings -> {}));
    }
}
