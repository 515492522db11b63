package io.messagingfailure.internal.kafka.claim;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.jdbc.JdbcSettings;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.simulation.SimClock;
import io.messagingfailure.support.TestDatabase;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;

class ClaimingSourceTest {

    private static final Partition LEADERLESS = new Partition("topic", 0);
    private static final Partition HEALTHY = new Partition("topic", 1);

    private static final class Kafka implements GroupMember {

        @Override
        public List<Partition> subscribed() {
            return List.of(LEADERLESS, HEALTHY);
        }

        @Override
        public Map<Assignment, Facts> inspect(List<Assignment> assignments) {
            if (assignments.stream()
                    .anyMatch(assignment -> assignment.partition().equals(LEADERLESS))) {
                throw new UnavailableException("no leader", null);
            }
            return Map.of(assignments.get(0), new Facts(null, 0, 0, 0, 0, new LogId("cluster", "id"), 2));
        }

        @Override
        public void commit(Map<Assignment, Offset> offsets) {}

        @Override
        public void seek(Map<Assignment, Place> places, Runnable afterSeeking) {
            afterSeeking.run();
        }
    }

    @Test
    void aPartitionWithNoLeaderKeepsNoOtherUnclaimedAndIsReported() {
        try (var pool = TestDatabase.H2.create().pool(1)) {
            Positions positions = JdbcStorage.open(
                            pool,
                            new JdbcTransactionManager(pool),
                            new JdbcSettings("messaging_", null, true, true),
                            Clock.systemUTC())
                    .positions("group");
            SimClock clock = new SimClock();
            Buffer buffer = new Buffer("group", 10, 1_000, () -> {});
            Source source = new ClaimingSource(
                    new ClaimSettings("group", "broker", null, ClaimSettings.Reset.EARLIEST, false),
                    buffer,
                    new Kafka(),
                    positions,
                    "instance",
                    () -> UUID.randomUUID().toString(),
                    clock);
            buffer.assign(List.of(LEADERLESS, HEALTHY));

            List<Position> claimed = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                claimed.addAll(source.claim());
                assertThat(source.obstacle()).isNull();
                clock.advance(100);
            }

            assertThat(claimed).extracting(Position::partition).containsExactly(HEALTHY);
            assertThat(source.obstacle()).contains("topic-0", "no leader");
        }
    }
}
