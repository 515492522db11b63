package io.messagingfailure.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {

    @Test
    void readsOptionsAndFillsInDefaults() {
        assertThat(Options.parse("faults", "--faults=50", "--protocol=consumer", "--seed=7"))
                .isEqualTo(new Options(
                        "faults",
                        20_000,
                        50,
                        false,
                        "consumer",
                        "postgresql",
                        "on-failure",
                        1,
                        "batches",
                        false,
                        7,
                        null));
    }

    @Test
    void aParallelRunHasOneOfEachFaultAndOfEachOrderlyHandover() {
        Options options = Options.parse("faults", "--parallelism=32", "--calls=single");

        assertThat(Fault.kinds(false, options.parallelism(), options.outbox()))
                .hasSize(options.faults())
                .contains(Fault.KILL, Fault.STOP, Fault.REBALANCE);
        assertThat(options.calls()).isEqualTo("single");
    }

    @Test
    void replicatedServersArePostgresOnly() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse("faults", "--servers=replicated", "--database=mariadb"))
                .withMessageStartingWith("--database must be one of [postgresql]");
    }

    @ParameterizedTest
    @CsvSource({
        "fault,  --seed=1,         The command must be one of",
        "faults, --record=100,     An option of faults must be one of",
        "limits, --records=100,    An option of limits must be one of",
        "faults, --records=many,   --records must be a number",
        "campaign, --parallelism=0, --parallelism must be a number from 1",
        "faults, --calls=one,      --calls must be one of",
        "faults, --faults=0,       --faults must be a number from 1",
        "faults, --database=mysql, --database must be one of"
    })
    void saysWhatIsWrong(String command, String option, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse(command, option))
                .withMessageStartingWith(message);
    }
}
