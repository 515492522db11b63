package io.messagingfailure.clients;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrpcTest extends ClientTest {

    private static final MethodDescriptor.Marshaller<InputStream> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(InputStream value) {
            return value;
        }

        @Override
        public InputStream parse(InputStream stream) {
            return stream;
        }
    };

    private static final MethodDescriptor<InputStream, InputStream> METHOD = MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("prices/get")
            .build();

    private static void call(int port, Duration deadline, boolean checked) throws Exception {
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(MockServer.LOOPBACK, port))
                .usePlaintext()
                .build();
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(deadline.toMillis(), TimeUnit.MILLISECONDS);
        try {
            if (checked) {
                ClientCalls.blockingV2UnaryCall(channel, METHOD, options, InputStream.nullInputStream());
            } else {
                ClientCalls.blockingUnaryCall(channel, METHOD, options, InputStream.nullInputStream());
            }
        } finally {
            channel.shutdownNow();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "UNAVAILABLE,true",
        "RESOURCE_EXHAUSTED,true",
        "INVALID_ARGUMENT,false",
        "NOT_FOUND,false",
        "INTERNAL,false"
    })
    void onlyTheCodesOfAnOutageAreTransient(Status.Code code, boolean expected) throws IOException {
        Server grpc = NettyServerBuilder.forAddress(new InetSocketAddress(MockServer.LOOPBACK, 0))
                .addService(ServerServiceDefinition.builder("prices")
                        .addMethod(
                                METHOD,
                                ServerCalls.asyncUnaryCall((request, reply) ->
                                        reply.onError(code.toStatus().asException())))
                        .build())
                .build()
                .start();
        try {
            assertTransient(expected, () -> call(grpc.getPort(), ofMinutes(1), false));
            assertTransient(expected, () -> call(grpc.getPort(), ofMinutes(1), true));
        } finally {
            grpc.shutdownNow();
        }
    }

    @Test
    void aDeadlineThatPassesIsTransient() throws IOException {
        int port = server.silent();

        assertTransient(() -> call(port, ofMillis(50), false));
    }

    @Test
    void aConnectionThatClosesIsTransient() throws IOException {
        int port = server.serving((in, out) -> MockServer.line(in));

        assertTransient(() -> call(port, ofMinutes(1), false));
    }
}
