package io.messagingfailure.internal.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.messagingfailure.internal.port.KeyHash;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFilterTest {

    private static long key(int number) {
        return KeyHash.of(("customer" + number).getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 255, 256, 257, 5_000})
    void itPassesEveryKeyOfTheSetAndFewOthersHoweverManyHaveLeft(int size) {
        Set<Long> keys = new HashSet<>();
        KeyFilter filter = new KeyFilter(keys);
        int added = 50_000;

        for (int i = 0; i < added; i++) {
            keys.remove(key(i - size));
            keys.add(key(i));
            filter.added(key(i));
            if (!filter.mayContain(key(i)) || (i % 100 == 0 && !keys.stream().allMatch(filter::mayContain))) {
                fail("A key is ruled out after addition " + i);
            }
        }

        assertThat(IntStream.range(0, 10_000).filter(i -> filter.mayContain(key(added + i))))
                .hasSizeLessThan(1_000);
    }
}
