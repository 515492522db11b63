package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.engine.control.Handlers;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class CrashSuspectsTest {

    /** If one of them killed the process, the other would be blamed with it. */
    @Test
    void twoMessagesThatWereInThreeCrashesNeverRunAtOnceInOneProcess() {
        AtomicInteger inFlight = new AtomicInteger();
        AtomicInteger mostInFlight = new AtomicInteger();
        try (Scenario s = new Scenario(POSTGRESQL, 2).with("messaging.dead-letter.max-retries=1000")) {
            s.script(delivery -> {
                if (delivery.instance() == 1) {
                    throw new IllegalStateException();
                }
                mostInFlight.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
                Thread.sleep(500);
                inFlight.decrementAndGet();
                delivery.writeAll();
            });
            s.spread(2, "A", "B");
            ConfigurableApplicationContext first = s.start();
            eventually(() -> assertThat(s.inbox()).isEqualTo(2));
            first.getBean(Handlers.class).pause(s.group, "test");
            first.close();
            s.jdbc.update("update messaging_inbox set strikes = 3");
            ConfigurableApplicationContext second =
                    s.with("messaging.handlers." + s.group + ".concurrency=2").start();
            eventually(() -> assertThat(s.members())
                    .extracting(member -> member.assignment().topicPartitions().size())
                    .containsExactly(1, 1));

            second.getBean(Handlers.class).resume(s.group, "test");

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactlyInAnyOrder("A", "B");
            assertThat(mostInFlight).hasValue(1);
        }
    }
}
