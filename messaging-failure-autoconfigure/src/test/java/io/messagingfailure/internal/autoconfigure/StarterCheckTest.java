package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** .ci/outside starts real applications with the wrong starter. */
class StarterCheckTest {

    private static final String THREE = "messaging-failure-spring-boot-3-starter";
    private static final String FOUR = "messaging-failure-spring-boot-starter";

    @ParameterizedTest
    @CsvSource({"3.5.0," + THREE, "3.5.16," + THREE, "4.0.0-M1," + FOUR, "4.2.0," + FOUR, "4.2.0,none"})
    void theRightStarterIsAccepted(String boot, String starter) {
        assertThatNoException().isThrownBy(() -> StarterCheck.check(boot, starter::equals));
    }

    @ParameterizedTest
    @CsvSource({
        "3.5.16," + FOUR + ",needs " + THREE + " in place of " + FOUR,
        "4.0.10," + THREE + ",needs " + FOUR + " in place of " + THREE,
        "4.2.0," + THREE + " " + FOUR + ",needs " + FOUR + " in place of " + THREE,
        "3.4.13," + THREE + ",at least Boot 3.5 with " + THREE,
        "2.7.18," + FOUR + ",at least Boot 3.5 with " + THREE
    })
    void anyOtherIsRefusedInOneSentence(String boot, String starters, String advice) {
        assertThatExceptionOfType(InvalidSetupException.class)
                .isThrownBy(() -> StarterCheck.check(boot, starters::contains))
                .satisfies(e -> assertThat(e.problem()).contains(boot, advice).doesNotContain(". "));
    }
}
