package io.messagingfailure.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

class RedisTest extends ClientTest {

    private static final RedisClient LETTUCE = RedisClient.create();
    private static final String HANG_UP = "hang up";

    @AfterAll
    static void closeClient() {
        LETTUCE.shutdown(Duration.ZERO, ofSeconds(1));
    }

    private static void lettuce(int port, Duration timeout) {
        LETTUCE.setOptions(ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP2)
                .autoReconnect(false)
                .build());
        try (var connection = LETTUCE.connect(RedisURI.create(MockServer.HOST, port))) {
            connection.setTimeout(timeout);
            connection.sync().incr("orders");
        }
    }

    private static void jedis(int port) {
        try (Jedis jedis = new Jedis(MockServer.HOST, port)) {
            jedis.incr("orders");
        }
    }

    /** A server that knows no HELLO, gives {@code answer} to INCR, and agrees to everything else. */
    private int redis(String answer) throws IOException {
        return server.serving((in, out) -> {
            while (true) {
                StringBuilder command = new StringBuilder();
                for (int lines = 2 * Integer.parseInt(MockServer.line(in).substring(1)); lines > 0; lines--) {
                    command.append(MockServer.line(in));
                }
                String reply = command.indexOf("INCR") >= 0
                        ? answer
                        : command.indexOf("HELLO") >= 0 ? "-ERR unknown command" : "+OK";
                if (reply.equals(HANG_UP)) {
                    return;
                }
                out.write((reply.isEmpty() ? "" : reply + "\r\n").getBytes(UTF_8));
            }
        });
    }

    @Test
    void aTimeoutIsTransient() throws IOException {
        int port = redis("");

        assertTransient(() -> lettuce(port, ofMillis(50)));
    }

    @Test
    void aConnectionThatFailsIsTransient() throws IOException {
        for (int port : new int[] {server.refusing(), server.serving((in, out) -> {}), redis(HANG_UP)}) {
            assertTransient(() -> lettuce(port, ofMinutes(1)));
            assertTransient(() -> jedis(port));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "-LOADING mock,true",
        "-BUSY mock,true",
        "-READONLY mock,true",
        "-WRONGTYPE mock,false",
        "-ERR mock,false"
    })
    void onlyTheErrorsOfAnOutageAreTransient(String answer, boolean expected) throws IOException {
        int port = redis(answer);

        assertTransient(expected, () -> lettuce(port, ofMinutes(1)));
    }
}
