package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.autoconfigure.DeadLettersEndpointAutoConfiguration;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.support.Suite;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

class OptionalDependenciesTest {

    /** Runs in a JVM of its own, because only there is a missing jar really missing. */
    @EnableAutoConfiguration
    static class Application {

        public static void main(String[] arguments) throws IOException {
            try (ConfigurableApplicationContext context = SpringApplication.run(Application.class, arguments)) {
                System.out.println("Started, endpoint: " + context.containsBean("deadLettersEndpoint"));
                if (context.containsBean("deadLettersEndpoint")) {
                    String port = context.getEnvironment().getProperty("local.server.port");
                    URI access = URI.create("http://127.0.0.1:" + port + "/actuator/deadletters/access");
                    try (InputStream body = access.toURL().openStream()) {
                        System.out.println(new String(body.readAllBytes(), UTF_8));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "actuator|boot-health|security; Started, endpoint: false",
                "spring-web|boot-web|servlet|tomcat|http-converter|security; Started, endpoint: false",
                "security; \"csrf\":null"
            })
    @Tag(Suite.SLOW)
    void anApplicationStartsWithoutTheseJars(String jars, String expected, @TempDir Path directory) throws Exception {
        Pattern missing = Pattern.compile(jars + "|hibernate|jpa|flyway");
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !missing.matcher(new File(entry).getName()).find())
                .collect(Collectors.joining(File.pathSeparator));
        Path output = directory.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        Application.class.getName(),
                        "--server.address=127.0.0.1",
                        "--server.port=0",
                        "--messaging.jdbc.allow-in-memory=true",
                        "--management.endpoints.web.exposure.include=deadletters")
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().put("CLASSPATH", classPath);

        Process process = builder.start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
        } finally {
            process.destroyForcibly();
        }

        assertThat(Files.readString(output)).contains(expected);
    }

    @Test
    void theEndpointExistsOnlyWhenExposedAndEnabledAndYieldsToTheUsers() {
        WebApplicationContextRunner runner = new WebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        EndpointAutoConfiguration.class, DeadLettersEndpointAutoConfiguration.class));
        WebApplicationContextRunner exposed =
                runner.withPropertyValues("management.endpoints.web.exposure.include=deadletters");
        DeadLettersEndpoint own = new DeadLettersEndpoint(
                new Services(
                        unused(DeadLetters.class),
                        unused(Repairs.class),
                        unused(Handlers.class),
                        unused(Diagnostics.class),
                        unused(Payloads.class),
                        unused(OutboxOperations.class)),
                (id, access) -> access,
                Show.NEVER,
                Set.of());

        runner.run(context -> assertThat(context).doesNotHaveBean(DeadLettersEndpoint.class));
        exposed.withPropertyValues("messaging.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(DeadLettersEndpoint.class));
        exposed.withBean("own", DeadLettersEndpoint.class, () -> own)
                .run(context ->
                        assertThat(context).getBean(DeadLettersEndpoint.class).isSameAs(own));
    }

    private static <T> T unused(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> null));
    }
}
