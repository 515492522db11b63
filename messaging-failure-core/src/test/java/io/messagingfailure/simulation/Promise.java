package io.messagingfailure.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.MessageId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each promise as a checker of a world that has settled. */
public enum Promise {

    /** Every record is handled, dead-lettered or dropped by the user's choice, and only one of these. */
    ONE_FATE {
        @Override
        Stream<String> breaches(World world) {
            Set<Sent> applied = new HashSet<>(world.applied());
            List<Sent> dead = world.deadLetters();
            Set<Sent> deadOnce = new HashSet<>(dead);
            return Stream.of(
                            dead.size() == deadOnce.size()
                                    ? Stream.<String>of()
                                    : Stream.of("a message has two dead letters"),
                            deadOnce.stream()
                                    .filter(applied::contains)
                                    .map(sent -> sent + " is both handled and dead-lettered"),
                            world.sent.stream()
                                    .filter(sent -> !applied.contains(sent)
                                            && !deadOnce.contains(sent)
                                            && !isDropped(world, sent, applied))
                                    .map(sent -> sent + " is lost"))
                    .flatMap(stream -> stream);
        }
    },

    /** What the handler writes commits once for each message, and once for each id. */
    ONCE {
        @Override
        Stream<String> breaches(World world) {
            Set<Object> seen = new HashSet<>();
            List<String> breaches = new ArrayList<>();
            for (Sent sent : world.applied()) {
                boolean newId = sent.messageId == null || seen.add(sent.messageId);
                if (!seen.add(sent) || !newId) {
                    breaches.add(sent + " is applied twice");
                }
            }
            return breaches.stream();
        }
    },

    /** Outages aside, only poison, and what it superseded, becomes a dead letter. */
    NO_COLLATERAL {
        @Override
        Stream<String> breaches(World world) {
            return world.toleratedPerOutages > 0
                    ? Stream.of()
                    : innocents(world).stream()
                            // A release or a key's trial does not wait for the retries that a passing failure needs.
                            .filter(sent -> !sent.kind.passes() || !world.states.contains(HandlerState.SUSPENDED))
                            .map(sent -> sent + " is dead-lettered");
        }
    },

    /** The messages of a key take effect in the order sent. A replay comes late only if somebody asked for that. */
    KEY_ORDER {
        @Override
        Stream<String> breaches(World world) {
            Map<String, Sent> last = new HashMap<>();
            List<String> breaches = new ArrayList<>();
            for (Sent sent : world.applied()) {
                if (sent.key != null) {
                    Sent newest = last.merge(sent.key, sent, (a, b) -> a.id > b.id ? a : b);
                    boolean askedFor = world.tables.forced.contains(sent)
                            || (world.setup.replayOvertaken && world.everStored.contains(sent.id));
                    if (newest.id > sent.id && (world.setup.holdKey || !askedFor)) {
                        breaches.add(sent + " takes effect after " + newest);
                    }
                }
            }
            return breaches.stream();
        }
    },

    /**
     * What the handler does outside its transaction happens at least once, and first in the order of the key. The last
     * time is in that order too, unless a former owner was still running.
     */
    OUTSIDE_ORDER {
        @Override
        Stream<String> breaches(World world) {
            List<Sent> effects = world.outsideEffects.stream()
                    .filter(sent -> sent.key != null
                            && sent.kind == Kind.HEALTHY
                            && sent.messageId == null
                            && sent.coalesceKey == null
                            && !world.everStored.contains(sent.id))
                    .collect(Collectors.toList());
            List<String> breaches = new ArrayList<>();
            Map<String, Sent> before = new HashMap<>();
            effects.stream().distinct().forEach(sent -> {
                Sent earlier = before.put(sent.key, sent);
                if (earlier != null && earlier.id > sent.id) {
                    breaches.add(sent + " first has its effect after " + earlier);
                }
            });
            if (world.faults.struck.keySet().stream()
                    .noneMatch(fault -> fault.startsWith("stale owner") || fault.equals("restore"))) {
                Collections.reverse(effects);
                Map<String, Sent> after = new HashMap<>();
                effects.stream().distinct().forEach(sent -> {
                    Sent later = after.put(sent.key, sent);
                    if (later != null && later.id < sent.id) {
                        breaches.add(later + " last has its effect after " + sent);
                    }
                });
            }
            return breaches.stream();
        }
    },

    /** An outage that nobody classified costs no more healthy messages than the documented limit. */
    NO_DRAIN {
        @Override
        Stream<String> breaches(World world) {
            // One that was failing already may use up its retries in the outage.
            List<Sent> innocents = innocents(world).stream()
                    .filter(sent -> sent.kind == Kind.HEALTHY)
                    .toList();
            return innocents.size() <= world.toleratedPerOutages
                    ? Stream.of()
                    : Stream.of(innocents.size() + " healthy messages are dead-lettered: " + innocents);
        }
    },

    REPORTED_MEANS_STORED {
        @Override
        Stream<String> breaches(World world) {
            return world.reportedEarly.stream().map(letter -> letter.envelope() + " is reported before it is stored");
        }
    };

    abstract Stream<String> breaches(World world);

    public static void assertAllKept(World world) {
        assertThat(allBreaches(world)).isEmpty();
    }

    static List<String> allBreaches(World world) {
        return Arrays.stream(values())
                .flatMap(promise -> promise.breaches(world).limit(5).map(breach -> promise + ": " + breach))
                .toList();
    }

    /** Whether a later message of its key has taken effect, itself or through one that superseded it. */
    static boolean isOvertaken(World world, Sent sent) {
        return sent.key != null
                && world.sent.subList(sent.id + 1, world.sent.size()).stream()
                        .filter(later -> sent.key.equals(later.key))
                        .anyMatch(later -> world.applied().stream()
                                .anyMatch(applied -> applied.equals(later) || maySupersede(applied, later)));
    }

    static boolean maySupersede(Sent later, Sent sent) {
        return later.id > sent.id
                && sent.coalesceKey != null
                && sent.coalesceKey.equals(later.coalesceKey)
                && later.envelope.partition() == sent.envelope.partition();
    }

    private static List<Sent> innocents(World world) {
        return world.tables.blamed.stream()
                .filter(sent -> !sent.kind.isPoison())
                .filter(sent -> !world.givenUp.contains(sent))
                .toList();
    }

    private static boolean isDropped(World world, Sent sent, Set<Sent> applied) {
        if (sent.kind == Kind.STALE || world.tables.discardedByOperator.contains(sent.id)) {
            return true;
        }
        if (isSuperseded(world, sent, applied)) {
            return true;
        }
        return sent.messageId != null
                && world.sent.stream()
                        .anyMatch(other -> !other.equals(sent)
                                && sent.messageId.equals(other.messageId)
                                && (applied.contains(other)
                                        || isSuperseded(world, other, applied)
                                        || sharedADeadLetter(world, other)));
    }

    private static boolean sharedADeadLetter(World world, Sent sent) {
        return sent.coalesceKey != null && world.everStored.contains(sent.id);
    }

    /** Whether a later version has a fate that leaves no trace of the versions that share it. */
    private static boolean isSuperseded(World world, Sent sent, Set<Sent> applied) {
        return world.sent.stream()
                .anyMatch(later -> maySupersede(later, sent)
                        && (applied.contains(later)
                                || later.kind == Kind.STALE
                                || (later.messageId != null
                                        && world.tables.messageIds.contains(MessageId.of(later.messageId)))));
    }
}
