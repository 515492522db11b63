package io.messagingfailure.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code -Dseed=N} replays one scenario with the log on; {@code -DfirstSeed} and {@code -Dscenarios} run others. */
@ExtendWith(QuietLogs.class)
class SimulationTest {

    @Test
    void everyPromiseHoldsInEveryScenario() {
        Long only = Long.getLong("seed");
        long first = only != null ? only : Long.getLong("firstSeed", 1);
        int count = only != null ? 1 : Integer.getInteger("scenarios", 2_500);
        System.out.println("Simulating seeds " + first + " to " + (first + count - 1));
        Map<String, Integer> struck = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (long seed = first; seed < first + count && failures.size() < 20; seed++) {
            Scenario scenario = new Scenario(seed, Setup.Sabotage.NONE);
            List<String> breaches = breaches(scenario);
            if (!breaches.isEmpty()) {
                failures.add("-Dseed=" + seed + " (" + scenario.world.setup + "): " + breaches + "\n");
            }
            scenario.world.faults.struck.forEach((fault, times) -> struck.merge(fault, times, Integer::sum));
        }
        System.out.println("Faults: " + struck);

        assertThat(failures).isEmpty();
        if (count >= 1_000) {
            assertThat(struck)
                    .containsKeys(
                            "failed statement",
                            "unknown commit",
                            "restore",
                            "replay",
                            "overtaken replay",
                            "replay of a duplicate",
                            "move to a mirror",
                            "move to an empty cluster",
                            "move back",
                            "question answered");
            for (Faults.Point point : Faults.Point.values()) {
                assertThat(struck).containsKeys("crash " + point, "stale owner " + point, "rebalance " + point);
            }
        }
    }

    /** Such a handler is at least once, so what follows from a repeat is no breach. */
    @Test
    void aHandlerThatCommitsItselfLosesNothing() {
        for (long seed = 1; seed <= Integer.getInteger("scenarios", 2_500) / 10; seed++) {
            Scenario scenario = new Scenario(seed, Setup.Sabotage.NONE);
            // Its events would need a transaction.
            scenario.world.relays = null;
            scenario.world.setup.transactional = false;
            scenario.world.setup.commitsItself = true;
            scenario.world.setup.takesOne = true;

            assertThat(breaches(scenario))
                    .as("seed " + seed)
                    .allMatch(breach ->
                            breach.matches("(ONCE|KEY_ORDER): .*|.* (is both handled|last has its effect) .*"));
        }
    }

    @Test
    void everyStatedBoundHoldsInEveryOutage() {
        Long only = Long.getLong("seed");
        long first = only != null ? only : Long.getLong("firstSeed", 1);
        int count = only != null ? 1 : Integer.getInteger("outages", 150);
        System.out.println("Simulating the outages of seeds " + first + " to " + (first + count - 1));
        Map<String, Integer> dearest = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (long seed = first; seed < first + count && failures.size() < 20; seed++) {
            OutageScenario scenario = new OutageScenario(seed);
            List<String> breaches = scenario.run();
            if (!breaches.isEmpty()) {
                failures.add("-Dseed=" + seed + " (" + scenario + "): " + breaches + "\n");
            }
            dearest.merge(scenario.reach.name(), scenario.costPerLane(), Math::max);
        }
        System.out.println("The most dead letters for each lane: " + dearest);

        assertThat(failures).isEmpty();
    }

    @Test
    void withoutTheGuardOutagesBreakTheBounds() {
        assertThat(LongStream.rangeClosed(1, 50).anyMatch(seed -> {
                    OutageScenario scenario = new OutageScenario(seed);
                    scenario.world.setup.threshold = 0;
                    return scenario.run().stream().anyMatch(breach -> breach.contains("dead letters"));
                }))
                .isTrue();
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 1; seed <= 100; seed++) {
            assertThat(trace(seed)).as("seed %d", seed).isEqualTo(trace(seed));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "FENCE,ONCE",
        "KEY_CHECK,KEY_ORDER",
        "KEY_CHECK,OUTSIDE_ORDER",
        "OVERTAKEN_CHECK,KEY_ORDER",
        "AWAITED_WRITE,REPORTED_MEANS_STORED"
    })
    void takingAwayASafeguardBreaksItsPromise(Setup.Sabotage sabotage, Promise promise) {
        Stream<String> breaches =
                LongStream.rangeClosed(1, 300).boxed().flatMap(seed -> breaches(new Scenario(seed, sabotage)).stream());

        assertThat(breaches.anyMatch(breach -> breach.startsWith(promise + ":")))
                .isTrue();
    }

    private static List<String> breaches(Scenario scenario) {
        try {
            return scenario.run();
        } catch (AssertionError e) {
            return List.of(String.valueOf(e.getMessage()));
        }
    }

    private static String trace(long seed) {
        Scenario scenario = new Scenario(seed, Setup.Sabotage.NONE);
        scenario.run();
        return scenario.world.calls + " " + scenario.world.applied() + " " + scenario.world.clock.millis();
    }
}
