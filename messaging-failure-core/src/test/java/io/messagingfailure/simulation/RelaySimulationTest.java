package io.messagingfailure.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.internal.relay.OutboxRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dseed=N} replays one scenario with the log on; {@code -DfirstSeed} and {@code -Dscenarios} run others. */
@ExtendWith(QuietLogs.class)
class RelaySimulationTest {

    /** It holds the lock on a row for each of its keys until it ends. */
    private record Open(Set<String> keys, List<OutboxRow> rows) {}

    private final Relays relays = new Relays(1, new SimClock());

    /** Transactions overlap unless they have a key in common, and end in any order. */
    private static List<String> storm(Relays relays) {
        Random random = relays.random;
        int keys = relays.pick(1, 4, 50);
        double tooLarge = relays.pick(0.0, 0.02);
        List<Open> open = new ArrayList<>();
        for (int move = 0; move < 150 || !open.isEmpty(); move++) {
            relays.runFor(relays.pick(0, 1, 10, 600));
            if (!open.isEmpty() && random.nextBoolean()) {
                Open ending = open.remove(random.nextInt(open.size()));
                relays.commit(random.nextInt(5) == 0 ? List.of() : ending.rows());
            } else if (move < 150) {
                Open begun = new Open(new HashSet<>(), new ArrayList<>());
                for (int sends = relays.pick(1, 3, 12); sends > 0; sends--) {
                    String key = random.nextInt(10) == 0 ? null : "key" + random.nextInt(keys);
                    if (key == null
                            || open.stream().noneMatch(other -> other.keys().contains(key))) {
                        OutboxRow row = relays.insert(relays.pick("a", "b"), key, "");
                        begun.keys().add(key);
                        begun.rows().add(row);
                        if (random.nextDouble() < tooLarge) {
                            relays.makeTooLarge(row);
                        }
                    }
                }
                open.add(begun);
            }
            if (relays.hits(0.005, "missing topic")) {
                relays.broker.missingTopics.add("a");
            } else if (random.nextInt(40) == 0) {
                relays.broker.missingTopics.clear();
                relays.decideOnRefusals();
            }
        }
        return relays.finish();
    }

    @Test
    void noRecordIsMissingUncommittedOrFirstSeenOutOfKeyOrder() {
        Long only = Long.getLong("seed");
        long first = only != null ? only : Long.getLong("firstSeed", 1);
        int count = only != null ? 1 : Integer.getInteger("scenarios", 400);
        System.out.println("Simulating the relays of seeds " + first + " to " + (first + count - 1));
        Map<String, Integer> struck = new TreeMap<>();
        for (long seed = first; seed < first + count; seed++) {
            Relays stormy = new Relays(seed, new SimClock()).stormy();
            assertThat(storm(stormy)).as("-Dseed=%d", seed).isEmpty();
            stormy.struck.forEach((fault, times) -> struck.merge(fault, times, Integer::sum));
        }
        System.out.println("Faults: " + struck);
        if (count >= 400) {
            assertThat(struck)
                    .containsKeys(
                            "crashed relay",
                            "frozen relay",
                            "expired lease",
                            "lost leader",
                            "ids out of order",
                            "refused record",
                            "repeated record",
                            "missing topic",
                            "wrong clock",
                            "unknown outbox commit");
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void takingAwayASafeguardBreaksTheOrder(Relays.Sabotage sabotage) {
        assertThat(LongStream.rangeClosed(1, 300).anyMatch(seed -> {
                    Relays stormy = new Relays(seed, new SimClock()).stormy();
                    stormy.sabotage = sabotage;
                    return storm(stormy).toString().contains("EVENT_OUT_OF_KEY_ORDER");
                }))
                .isTrue();
    }

    private void send(String topic, String value) {
        relays.commit(List.of(relays.insert(topic, "key", value)));
    }

    @Test
    void anIdleOutboxCostsAQueryEveryTwoSeconds() {
        relays.start(1);
        send("a", "one");
        relays.runFor(1_000);
        int before = relays.table.statements;

        relays.runFor(60_000);

        assertThat(relays.table.statements - before).isEqualTo(30);
    }

    @Test
    void withNoFaultsEveryCommitOfAnyInstanceIsPublishedOnceAndPromptlyBesideAMissingTopic() {
        relays.start(3).broker.missingTopics.add("missing");
        send("missing", "waits");
        for (int sent = 1; sent <= 300; sent++) {
            send("a", "value " + sent);
            for (int millis = 0; relays.broker.log.size() < sent; millis++) {
                assertThat(millis).isLessThan(300);
                relays.runFor(1);
            }
            relays.runFor(relays.pick(0, 20, 150, 170, 400));
        }

        assertThat(relays.broker.log).hasSize(300);
    }

    @Test
    void anotherInstanceTakesOverFromAFrozenRelayWithinTwelveSeconds() {
        relays.start(1);
        send("a", "one");
        relays.runFor(0);
        relays.processes.get(0).frozenUntil = Long.MAX_VALUE;

        relays.start(1).runFor(9_999);
        assertThat(relays.published()).isEmpty();
        relays.runFor(2_020);
        assertThat(relays.published()).containsExactly("one");
    }

    @Test
    void aTopicThatComesBackAfterAnHourIsTriedWithinTenSecondsOfTheLastTimeout() {
        relays.maxPending = 2;
        relays.start(1).broker.missingTopics.add("a");
        send("a", "one");
        relays.requireRoom("a");
        send("a", "two");
        relays.runFor(3_600_000);
        assertThatThrownBy(() -> relays.requireRoom("a"))
                .hasMessageContaining("2 records or more wait for the topic a");
        relays.requireRoom("b");

        relays.calm();
        relays.runFor(30_000 + 10_000 + 50);

        assertThat(relays.published()).containsExactly("one", "two");
        relays.requireRoom("a");
    }
}
