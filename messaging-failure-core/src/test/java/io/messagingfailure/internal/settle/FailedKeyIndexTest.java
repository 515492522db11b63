package io.messagingfailure.internal.settle;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Partition;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FailedKeyIndexTest {

    private static final Partition FIRST = new Partition("orders", 0);
    private static final Partition SECOND = new Partition("orders", 1);

    private final FailedKeyIndex index = new FailedKeyIndex();

    @Test
    void itHoldsWhatAHashSetHolds() {
        long seed = Long.getLong("seed", 1);
        System.out.println("Seed " + seed);
        Random random = new Random(seed);
        Set<Long> expected = new HashSet<>();
        for (int i = 0; i < 200_000; i++) {
            long key = random.nextLong(-i / 50 - 5, i / 50 + 5);
            assertThat(index.mayContain(FIRST, key)).isEqualTo(expected.contains(key));
            if (random.nextBoolean()) {
                index.add(FIRST, key);
                expected.add(key);
            } else {
                index.remove(FIRST, key);
                expected.remove(key);
            }
        }
        expected.forEach(key -> index.remove(FIRST, key));
        assertThat(index.isEmpty()).isTrue();
    }

    @Test
    void aPartitionWhoseKeysDoNotFitMayHaveAnyKeyAndFreesItsRoom() {
        index.add(SECOND, 1);
        LongStream.range(1, FailedKeyIndex.MAX_KEYS).forEach(key -> index.add(FIRST, key));
        assertThat(index.mayContain(FIRST, -1)).isFalse();

        index.add(FIRST, -2);
        index.remove(FIRST, -1);
        index.add(SECOND, 2);
        assertThat(index.mayContain(FIRST, -1)).isTrue();
        assertThat(index.mayContain(SECOND, 2)).isTrue();
        assertThat(index.mayContain(SECOND, 3)).isFalse();

        index.forget(FIRST);
        assertThat(index.mayContain(FIRST, -1)).isFalse();
    }
}
