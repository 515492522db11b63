package io.messagingfailure.internal.intake;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReadAheadTest {

    private static final long HOUR = 3_600_000;

    @Test
    void aClockThatIsSetBackAddsNoWait() {
        ReadAhead readAhead = new ReadAhead(500);
        readAhead.foundWork(0, 2 * HOUR);

        assertThat(readAhead.notBefore(4_000, 2 * HOUR)).isEqualTo(2 * HOUR + 1_000);
        assertThat(readAhead.notBefore(4_000, HOUR)).isEqualTo(HOUR + 1_000);
    }
}
