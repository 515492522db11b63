package io.messagingfailure.internal.lane;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Sent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** Code that ignores its interrupt, on the simulated clock. */
class HangTest extends EngineTest {

    @Test
    void theMessageBecomesADeadLetterAtTheCostOfFiveThreadsAndNothingThatTheyWroteCommits() {
        setup.timeout = ofSeconds(2);
        send(300, Kind.HEALTHY);
        Sent deaf = sendOne(Kind.DEAF);
        send(199, Kind.HEALTHY);

        settle();

        assertThat(world().deadLetters()).containsExactly(deaf);
        assertThat(deadLetterOf(deaf).failure().exceptionType()).isEqualTo(HandlerTimeoutException.class.getName());
        assertThat(world().applied()).hasSize(499);
        assertThat(world().abandonedThreads).isEqualTo(5);
    }

    @Test
    void anInterceptorThatHangsIsAbandonedAndItsDeadLetterIsStoredLater() {
        setup.timeout = ofSeconds(2);
        setup.interceptor = letter -> {
            if (world().abandonedThreads == 0) {
                Vigil vigil = world().nodes.get(0).vigil();
                for (int i = 0; i < 2; i++) {
                    world().clock.advance(2_000);
                    vigil.check();
                }
                vigil.abandonThread();
                throw new IllegalStateException();
            }
            return letter;
        };
        Sent poison = sendOne(Kind.NAMED);

        settle();

        assertThat(world().abandonedThreads).isOne();
        assertThat(world().deadLetters()).containsExactly(poison);
    }

    @ParameterizedTest
    @CsvSource({"5,50", "60,600"})
    void aCallThatTakesASixthOfItsTimeoutIsReported(int timeoutMinutes, int seconds) {
        setup.timeout = ofMinutes(timeoutMinutes);
        List<Status> seen = new ArrayList<>();
        world().script = (batch, write) -> {
            for (long millis : new long[] {seconds * 1_000L - 100, 100}) {
                world().clock.advance(millis);
                world().nodes.get(0).vigil().check();
                seen.add(status());
            }
            batch.forEach(write);
        };
        sendOne(Kind.HEALTHY);

        world().settle(ofHours(1));
        world().nodes.get(0).vigil().check();

        assertThat(seen).extracting(Status::state).containsExactly(HandlerState.RUNNING, HandlerState.PAUSED);
        assertThat(seen.get(1).reason()).contains("messaging.batch.timeout");
        assertThat(status()).isEqualTo(Status.RUNNING);
    }

    private boolean isStuckAfter(long millis) {
        world().clock.advance(millis);
        return world().nodes.get(0).vigil().check();
    }

    @Test
    void aLaneThatHasNotComeBackFromItsOwnWorkForFiveMinutesIsStuck() {
        world().runFor(ofSeconds(10));

        assertThat(isStuckAfter(298_000)).isFalse();
        assertThat(isStuckAfter(2_000)).isTrue();
    }

    @Test
    void aCallIsStuckOnlyOnceItHasIgnoredItsInterruptForThirtySeconds() {
        List<Boolean> stuck = new ArrayList<>();
        world().script = (batch, write) -> {
            world().script = null;
            stuck.add(isStuckAfter(setup.timeout.toMillis() - setup.callMillis - 1));
            stuck.add(world().nodes.get(0).vigil().abandonThread());
            stuck.addAll(List.of(isStuckAfter(1), isStuckAfter(29_999), isStuckAfter(1)));
        };
        Sent sent = sendOne(Kind.HEALTHY);

        world().settle(ofHours(1));

        assertThat(stuck).containsExactly(false, false, false, false, true);
        assertThat(world().applied()).containsExactly(sent);
    }

    @Test
    void theLogSaysOnceWhereASlowCallIsAndOnceThatItIsInterrupted() {
        Logger logger = (Logger) LoggerFactory.getLogger("io.messagingfailure");
        Level before = logger.getLevel();
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        world().script = (batch, write) -> {
            world().script = null;
            LongStream.of(49_000, 1_000, 1_000, 249_000).forEach(this::isStuckAfter);
        };
        sendOne(Kind.HEALTHY);
        logger.setLevel(Level.WARN);
        logger.addAppender(log);
        try {
            world().settle(ofHours(1));
        } finally {
            logger.detachAppender(log);
            logger.setLevel(before);
        }

        assertThat(log.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .filteredOn(line -> line.contains("HangTest"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("has waited 50 s for a call"),
                        line -> assertThat(line).contains("interrupts a call", "messaging.batch.timeout"));
    }
}
