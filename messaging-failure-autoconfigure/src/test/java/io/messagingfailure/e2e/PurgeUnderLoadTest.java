package io.messagingfailure.e2e;

import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.support.Suite;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code -DoldRows=1000000} runs it at full size. */
@Tag(Suite.SLOW)
class PurgeUnderLoadTest {

    private static final int OLD_ROWS = Integer.getInteger("oldRows", 50_000);

    /** Copies the one dead letter, as rows that failed in 1970. */
    private static void addOldRows(Scenario s) {
        String copied = String.join(", ", s.jdbc.queryForList("""
                select column_name from information_schema.columns
                where table_name = 'messaging_dead_letter' and column_name not in ('id', 'seq', 'winner_seq', 'failed_at')
                """, String.class));
        s.jdbc.update("""
                insert into messaging_dead_letter (seq, winner_seq, failed_at, %1$s)
                select n, n, n, %1$s from messaging_dead_letter, generate_series(1, ?) n
                """.formatted(copied), OLD_ROWS);
    }

    @Test
    void twoInstancesPurgeInChunksWhileTheirLanesHandleAndDeadLetter() {
        try (Scenario s = new Scenario(POSTGRESQL, 2)) {
            s.send("poison");
            s.start();
            s.awaitSettled(1);
            s.app.close();
            addOldRows(s);
            s.with("messaging.dead-letter.retention=7d").start();
            s.start();

            AtomicInteger rounds = new AtomicInteger();
            await().atMost(ofMinutes(5)).pollInSameThread().until(() -> {
                int round = rounds.incrementAndGet();
                s.spread(2, "poison", "poison", "A" + round, "B" + round);
                return s.jdbc.queryForList("select 1 from messaging_dead_letter where seq <= ? limit 1", OLD_ROWS)
                        .isEmpty();
            });

            s.awaitSettled(1 + 4L * rounds.get());
            assertThat(s.applied()).hasSize(2 * rounds.get()).doesNotHaveDuplicates();
            assertThat(s.deadValues()).hasSize(1 + 2 * rounds.get());
            assertThat(s.logs.errors()).isEmpty();
            assertThat(s.jdbc.queryForObject(
                            "select deadlocks from pg_stat_database where datname = current_database()", Long.class))
                    .isZero();
        }
    }
}
