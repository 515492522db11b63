package io.messagingfailure.clients;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessaging;
import java.io.IOException;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;

/** A base for tests that let a real client fail, and see what an application with no rules makes of that. */
@SpringBootTest(
        classes = ClientTest.Application.class,
        properties = {
            "spring.kafka.consumer.group-id=clients",
            "spring.main.web-application-type=none",
            "spring.main.banner-mode=off"
        })
@AutoConfigureTestMessaging
abstract class ClientTest {

    interface Script {

        void handle(String message) throws Throwable;
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {

        Script script = message -> {};

        @BatchHandler(name = "calls", topics = "calls")
        void handle(String message) throws Throwable {
            script.handle(message);
        }
    }

    /** The default rule has made a dead letter by then. */
    static final Duration AFTER_DEFAULT_RETRIES = ofSeconds(22);

    final MockServer server = new MockServer();

    @Autowired
    TestMessaging messaging;

    @Autowired
    Application application;

    @AfterEach
    void closeServers() throws IOException {
        server.close();
    }

    void assertTransient(ThrowingCallable call) {
        assertTransient(true, call);
    }

    void assertNotTransient(ThrowingCallable call) {
        assertTransient(false, call);
    }

    void assertTransient(boolean expected, ThrowingCallable call) {
        Throwable failure = catchThrowable(call);
        SentMessage sent = sendFailingWith(failure);

        messaging.advance(AFTER_DEFAULT_RETRIES);

        assertThat(sent.fate())
                .as(Failures.summaryWithFrames(failure))
                .isEqualTo(expected ? Fate.WAITING : Fate.DEAD_LETTERED);
        application.script = message -> {};
        messaging.finishRetries();
    }

    void assertRetriedAfter(Duration delay, ThrowingCallable call) {
        Throwable failure = catchThrowable(call);
        SentMessage sent = sendFailingWith(failure);
        application.script = message -> {};

        messaging.advance(delay.minusMillis(1));
        assertThat(sent.fate()).as(Failures.summary(failure)).isEqualTo(Fate.WAITING);
        messaging.advance(ofMillis(1));
        assertThat(sent.fate()).isEqualTo(Fate.HANDLED);
    }

    private SentMessage sendFailingWith(Throwable failure) {
        assertThat(failure).as("the client's failure").isNotNull();
        application.script = message -> {
            throw failure;
        };
        return messaging.send("calls", "message");
    }
}
