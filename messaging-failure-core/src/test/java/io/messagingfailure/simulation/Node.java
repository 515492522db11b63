package io.messagingfailure.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.messagingfailure.TransactionHook;
import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.call.Workers;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.kafka.claim.ClaimSettings;
import io.messagingfailure.internal.kafka.claim.ClaimingSource;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.lane.Vigil;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.rules.FailureRuleRegistry;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** One process of the application, with its lanes. */
public final class Node {

    /** Unwinds the stack of a process that has died. Whatever it tries afterwards throws this again. */
    static final class Death extends Error {

        Death() {
            super(null, null, false, false);
        }
    }

    /** A real lane with its simulated surroundings. */
    final class Slot {

        final SimConsumer consumer;
        final Lane lane;
        long wakeAt;
        private long lostAt;

        Slot(
                String instance,
                FailureRuleRegistry rules,
                FailureRatioBreaker breaker,
                QuarantineGate gate,
                Workers workers) {
            SimStore store = new SimStore(world, Node.this);
            consumer = new SimConsumer(world, Node.this, () -> wakeAt = 0, this::loseCalls);
            Source source = watched(new ClaimingSource(
                    CLAIMING, consumer.buffer, consumer, store, instance, world::uniqueId, world.clock));
            TransactionHook hook = (handler, group, transaction) -> {
                tenant.set(group);
                transaction.run();
            };
            lane = new Lane(
                    new LaneContext(
                            world.setup.lane(),
                            rules,
                            new SimHandler(world, this, store),
                            hook,
                            world.setup.interceptor,
                            source,
                            store,
                            () -> world.tables.control,
                            listener(),
                            world.clock,
                            world.random),
                    breaker,
                    gate,
                    workers);
            lane.onWork(() -> wakeAt = 0);
        }

        private Source watched(Source source) {
            return world.setup.parallelism == 1
                    ? source
                    : (Source) Proxy.newProxyInstance(
                            Source.class.getClassLoader(),
                            new Class<?>[] {Source.class},
                            (proxy, method, arguments) -> {
                                if (method.getName().equals("abandon")) {
                                    loseCalls();
                                }
                                try {
                                    return method.invoke(source, arguments);
                                } catch (InvocationTargetException e) {
                                    throw e.getCause();
                                }
                            });
        }

        private void loseCalls() {
            lostAt = world.clock.millis();
            world.overlaps.evicted(this);
        }

        /** Whether a call that enters the handler now may have been started before a loss. */
        boolean hasLostACall() {
            return lostAt >= world.clock.millis() - 3_100;
        }

        Node node() {
            return Node.this;
        }

        Vigil vigil() {
            return lane.vigil();
        }

        void step() {
            busy = true;
            wakeAt = Long.MAX_VALUE;
            try {
                long wait = lane.step();
                wakeAt = Math.min(wakeAt, world.clock.millis() + wait);
                Status status = lane.status();
                world.states.add(status.state());
                world.check(dead || !status.reason().startsWith("The lane failed"), status.reason());
            } catch (StopException e) {
                if (stopping) {
                    wakeAt = world.clock.millis() + 100;
                    return;
                }
                if (!world.moves.answers(e)) {
                    world.stops.add(e);
                }
                busy = false;
                stop();
            } catch (Watchdog.AbandonedError e) {
                world.abandonedThreads++;
                wakeAt = 0;
            } catch (Death e) {
                world.check(dead, "a live process dies");
            } finally {
                busy = false;
            }
        }
    }

    private static final ClaimSettings CLAIMING =
            new ClaimSettings(World.GROUP, "broker", null, ClaimSettings.Reset.EARLIEST, false);

    final List<Slot> slots = new ArrayList<>();
    boolean dead;

    /** Whether one of its lanes is in a step, which other processes may be running inside of. */
    boolean busy;

    long unawareUntil;
    final ThreadLocal<String> tenant = new ThreadLocal<>();
    private boolean stopping;

    private final World world;

    Node(World world) {
        this.world = world;
        String instance = world.uniqueId();
        FailureRuleRegistry rules = world.setup.registry();
        FailureRatioBreaker breaker = world.setup.breaker.get();
        QuarantineGate gate = new QuarantineGate();
        Workers workers =
                new Workers(Math.max(world.setup.parallelism, world.setup.lanes), world.workers.executorOf(this));
        for (int i = 0; i < world.setup.lanes; i++) {
            slots.add(new Slot(instance, rules, breaker, gate, workers));
        }
        slots.forEach(slot -> world.kafka.join(slot.consumer));
    }

    private LaneListener listener() {
        return new LaneListener() {
            @Override
            public void counted(Count count, int messages) {
                world.counts.merge(count, messages, Integer::sum);
            }

            @Override
            public void deadLettered(DeadLetter deadLetter) {
                world.reported.add(deadLetter);
                if (!world.everStored.contains(Sent.idOf(deadLetter.envelope()))) {
                    world.reportedEarly.add(deadLetter);
                }
            }
        };
    }

    /** Ends the process at once. The group notices after a moment, and a supervisor starts another. */
    public Error kill() {
        if (!dead) {
            dead = true;
            world.nodes.remove(this);
            world.after(
                    ofMillis(world.random.nextInt(1_000)),
                    () -> slots.forEach(slot -> world.kafka.evict(slot.consumer)));
            world.after(ofMillis(500 + world.random.nextInt(1_000)), world::start);
        }
        return new Death();
    }

    /** Marks the start of a shutdown, as from another thread while a call runs. */
    public void beginStop() {
        slots.forEach(slot -> slot.lane.beginStop());
    }

    /** Shuts down in good order. */
    public void stop() {
        if (stopping) {
            return;
        }
        stopping = true;
        beginStop();
        world.check(world.runUntil(() -> dead || !hasCalls(), ofHours(1)), "a stop never ends");
        if (dead) {
            return;
        }
        world.faults.without(() -> slots.forEach(slot -> slot.lane.close()));
        slots.forEach(slot -> slot.consumer.leave());
        dead = true;
        world.nodes.remove(this);
    }

    boolean hasCalls() {
        return slots.stream().anyMatch(slot -> slot.lane.awaitsCalls());
    }

    /** That of its first lane. */
    public Vigil vigil() {
        return slots.get(0).vigil();
    }

    public List<Status> statuses() {
        return slots.stream().map(slot -> slot.lane.status()).toList();
    }
}
