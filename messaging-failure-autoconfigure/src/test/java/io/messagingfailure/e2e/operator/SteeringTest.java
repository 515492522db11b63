package io.messagingfailure.e2e.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class SteeringTest extends OperatorScenario {

    @Test
    void aPauseReachesAnotherInstanceAndOutlastsItsRestart() {
        ConfigurableApplicationContext first = start();
        Handlers ofFirst = handlers;
        startBystander();
        Handlers ofBystander = handlers;

        ofBystander.pause("orders", "ann");
        awaitState(ofFirst, HandlerState.PAUSED);
        first.close();
        send("a", "1", "2", "3");
        start();

        awaitState(handlers, HandlerState.PAUSED);
        eventually(() -> assertThat(handlers.show("orders").lag()).isEqualTo(3));
        assertThat(handlers.show("orders").pause().actor()).isEqualTo("ann");
        assertThat(orders.values()).isEmpty();

        ofBystander.resume("orders", "bob");
        eventually(() -> assertThat(orders.values()).containsExactly("1", "2", "3"));
        eventually(() -> assertThat(handlers.list().get(0).lag()).isZero());
    }

    @Test
    void aSuspensionShowsInAnotherInstanceWhichCanReleaseIt() {
        orders.outage = new IllegalStateException("down");
        send(null, "1", "2", "3");
        start("messaging.dead-letter.outage-guard.threshold=2");
        awaitState(handlers, HandlerState.SUSPENDED);
        app.close();
        start();
        awaitState(handlers, HandlerState.SUSPENDED);
        startBystander();

        HandlerReport report = handlers.show("orders");
        assertThat(report.suspended()).isTrue();
        assertThat(report.deadLetters()).isZero();
        assertThat(report.inbox()).isEqualTo(3);
        assertThat(report.oldestWaiting().offset()).isZero();
        eventually(() -> assertThat(handlers.show("orders").lag()).isEqualTo(3));

        handlers.release("orders", "ann");
        eventually(() ->
                assertThat(deadLetters.count(DeadLetterFilter.ANY).total()).isPositive());
    }

    @Test
    void aHandlerIsStartedByHandAndResumedAfterAFailureStoppedIt() {
        orders.outage = new IllegalStateException("down");
        send("a", "1");
        start(
                "auto=false",
                "messaging.dead-letter.bypass-for=java.lang.IllegalStateException",
                "messaging.dead-letter.on-bypass=stop-handler");
        awaitState(handlers, HandlerState.NOT_STARTED);

        handlers.start("orders");
        awaitState(handlers, HandlerState.STOPPED);
        orders.outage = null;
        handlers.resume("orders", "ann");
        eventually(() -> assertThat(orders.values()).containsExactly("1"));

        handlers.stop("orders");
        awaitState(handlers, HandlerState.NOT_STARTED);
        assertThatThrownBy(() -> handlers.pause("order", "ann"))
                .isInstanceOf(OperationException.class)
                .hasMessage("There is no handler 'order'. This application has [orders].");
    }

    @Test
    void theLagIsUnknownWhileKafkaDoesNotAnswer() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            start("auto=false", "spring.kafka.bootstrap-servers=127.0.0.1:" + silent.getLocalPort());

            assertThat(handlers.show("orders"))
                    .extracting(HandlerReport::lag, HandlerReport::inbox)
                    .containsExactly(null, 0L);
            app.close();
        }
    }

    private static void awaitState(Handlers instance, HandlerState state) {
        eventually(() -> assertThat(
                        instance.overview().handlers().get("orders").status().state())
                .isEqualTo(state));
    }
}
