package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.local.LocalProxy;
import io.messagingfailure.local.ReplicatedKafka;
import io.messagingfailure.local.ReplicatedPostgres;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Inflicts faults while a handler is at work, and mends them in the background. It is for one thread. */
final class Saboteur {

    /** How long an evicted instance may take to notice, once nothing hinders it. */
    private static final Duration TIME_TO_NOTICE = ofSeconds(5);

    private final Servers servers;
    private final Scenario scenario;
    private final List<Instance> instances;
    private final Bystander bystander;
    private final Random random;
    private final Tally tally;
    private final Map<Instance, CompletableFuture<Void>> troubled = new HashMap<>();
    private final Map<Instance, Instant> lastTroubled = new HashMap<>();
    private final Set<Instance> evicted = new HashSet<>();
    private CompletableFuture<Void> brokerReturn = CompletableFuture.completedFuture(null);
    private CompletableFuture<Void> newReplica = CompletableFuture.completedFuture(null);
    private CompletableFuture<Void> visit = CompletableFuture.completedFuture(null);
    private int struck;

    Saboteur(
            Servers servers,
            Scenario scenario,
            List<Instance> instances,
            Bystander bystander,
            Random random,
            Tally tally) {
        this.servers = servers;
        this.scenario = scenario;
        this.instances = instances;
        this.bystander = bystander;
        this.random = random;
        this.tally = tally;
    }

    /** A leader is killed only while all brokers are in sync, and a promotion needs a replica. */
    boolean isReadyFor(Fault fault) {
        return switch (fault) {
            case LEADER_KILL -> brokerReturn.isDone();
            case PROMOTION, LOSSY_PROMOTION -> newReplica.isDone();
            case REBALANCE -> visit.isDone();
            default -> true;
        };
    }

    boolean hasMendedAll() {
        return troubled.isEmpty() && brokerReturn.isDone() && newReplica.isDone() && visit.isDone();
    }

    void strike(Fault fault) {
        Duration down = ofMillis(random.nextInt(1_000));
        switch (fault) {
            case KILL -> kill();
            case STOP -> stop();
            case REBALANCE -> rebalance();
            case FREEZE -> freeze(down);
            case RELAY_FREEZE -> freezeRelay(down);
            case DATABASE_RESTART -> interrupt(fault, single().database()::stop, down, single().database()::startAgain);
            case DATABASE_CRASH -> interrupt(fault, single().database()::crash, down, single().database()::startAgain);
            case BROKER_RESTART -> interrupt(fault, single().kafka()::stop, down, single().kafka()::startAgain);
            case DATABASE_CUT -> cutOffDatabase(down.multipliedBy(3).plusSeconds(1));
            case DEAD_CONNECTIONS ->
                abandonConnections(Instance.SOCKET_TIMEOUT.plus(down).plusMillis(500));
            case BROKERS_CUT -> cutOffBrokers(down);
            case LEADER_KILL -> killLeader(replicated().kafka());
            case PROMOTION, LOSSY_PROMOTION -> failOver(fault, replicated().database(), down);
        }
    }

    /** Has to be called often. It throws if an application has ended by itself, or a fault could not be mended. */
    void supervise() {
        instances.forEach(instance -> keepRunning(instance.application()));
        troubled.keySet().forEach(instance -> lastTroubled.put(instance, Instant.now()));
        troubled.values().removeIf(Progress::hasSucceeded);
        Progress.hasSucceeded(brokerReturn);
        Progress.hasSucceeded(newReplica);
        Progress.hasSucceeded(visit);
        lastTroubled.forEach((instance, last) -> {
            if (last.plus(TIME_TO_NOTICE).isBefore(Instant.now()) && evicted.remove(instance)) {
                scenario.effects().noteBack(instance.name());
            }
        });
    }

    /** An application cannot start without its database. Otherwise it may end only when it is told to. */
    private static void keepRunning(Application application) {
        if (application.isStopping()) {
            if (!application.isAlive()) {
                application.start();
            }
        } else if (application.gauges().started().get() > 0) {
            application.requireAlive();
        } else if (!application.isAlive()) {
            Progress.say("%s did not start, and tries again", application.name());
            application.start();
        }
    }

    private void kill() {
        Instance victim = awaitCall();
        victim.application().kill();
        report(Fault.KILL, List.of(victim));
        victim.application().start();
    }

    private void stop() {
        Instance victim = awaitCall();
        report(Fault.STOP, List.of(victim));
        victim.application().beginStop();
        troubled.put(
                victim,
                Progress.inBackground(() -> Progress.await(
                        victim.name() + " to stop",
                        ofMillis(50),
                        () -> !victim.application().isStopping())));
    }

    private void rebalance() {
        awaitCall();
        report(Fault.REBALANCE, untroubled());
        visit = Progress.inBackground(bystander::visit);
    }

    private void freeze(Duration further) {
        Instance victim = awaitCall();
        victim.application().freeze();
        report(Fault.FREEZE, List.of(victim));
        mendOnceEvicted(victim, further, victim.application()::thaw);
    }

    private void freezeRelay(Duration further) {
        List<Instance> holders = new ArrayList<>();
        Progress.await("a relay at work", ofMillis(20), () -> {
            supervise();
            scenario.relay()
                    .ifPresent(pid -> untroubled().stream()
                            .filter(each -> each.application().isProcess(pid))
                            .forEach(holders::add));
            return !holders.isEmpty();
        });
        Instance victim = holders.get(0);
        victim.application().freeze();
        report(Fault.RELAY_FREEZE, List.of(victim));
        mendOnceEvicted(victim, further, () -> {
            Progress.await(
                    "another relay",
                    ofMillis(100),
                    () -> scenario.relay()
                                    .filter(pid -> !victim.application().isProcess(pid))
                                    .isPresent()
                            || scenario.isOutboxEmpty());
            victim.application().thaw();
        });
    }

    private void cutOffBrokers(Duration further) {
        Instance victim = awaitCall();
        victim.brokers().forEach(LocalProxy::drop);
        report(Fault.BROKERS_CUT, List.of(victim));
        mendOnceEvicted(victim, further, () -> victim.brokers().forEach(LocalProxy::restore));
    }

    private void mendOnceEvicted(Instance victim, Duration further, Runnable mend) {
        evicted.add(victim);
        scenario.effects().noteAway(victim.name());
        troubled.put(victim, Progress.inBackground(() -> {
            Progress.pause(Servers.SESSION);
            Progress.await(
                    "the group to evict " + victim.name(),
                    ofMillis(200),
                    () -> scenario.topic().hasEvicted(victim.application()));
            Progress.pause(further);
            mend.run();
        }));
    }

    private void cutOffDatabase(Duration down) {
        Instance victim = awaitCall();
        victim.database().drop();
        report(Fault.DATABASE_CUT, List.of(victim));
        mendAfter(victim, down, victim.database()::restore);
    }

    /** The driver gives up first. The server keeps the transaction and its locks until its own end is closed. */
    private void abandonConnections(Duration untilServerNotices) {
        Instance victim = awaitCall();
        victim.database().abandonConnections();
        report(Fault.DEAD_CONNECTIONS, List.of(victim));
        mendAfter(victim, untilServerNotices, victim.database()::closeAbandoned);
    }

    private void mendAfter(Instance victim, Duration down, Runnable mend) {
        troubled.put(victim, Progress.inBackground(() -> {
            Progress.pause(down);
            mend.run();
        }));
    }

    private void interrupt(Fault fault, Runnable stop, Duration down, Runnable start) {
        awaitCall();
        report(fault, untroubled());
        stop.run();
        Progress.pause(down);
        start.run();
    }

    private void killLeader(ReplicatedKafka kafka) {
        List<Integer> leaders = scenario.topic().leaders();
        int broker = leaders.get(random.nextInt(leaders.size()));
        awaitCall();
        report(Fault.LEADER_KILL, untroubled());
        kafka.kill(broker);
        Progress.say(
                "  Broker %d led %d of %d partitions, the group's own included",
                broker, Collections.frequency(leaders, broker), leaders.size());
        brokerReturn = Progress.inBackground(() -> {
            Progress.await("new leaders", ofMillis(200), () -> scenario.topic().hasDropped(broker));
            kafka.startAgain(broker);
            Progress.await("broker " + broker + " to catch up", ofMillis(500), scenario.topic()::isFullyReplicated);
        });
    }

    private void failOver(Fault fault, ReplicatedPostgres database, Duration readOnly) {
        long start = System.currentTimeMillis();
        if (fault == Fault.LOSSY_PROMOTION) {
            database.stopReplicating();
            long replicated = scenario.appliedRows();
            Progress.await("a commit that the replica lacks", ofMillis(200), () -> {
                supervise();
                return scenario.appliedRows() > replicated;
            });
        }
        long committed = scenario.appliedRows();
        awaitCall();
        report(fault, untroubled());
        scenario.offsetWatch().promotionBegins();
        database.losePrimary();
        if (fault == Fault.LOSSY_PROMOTION) {
            scenario.noteLostCommits(start);
        }
        long lost = Math.max(0, committed - scenario.appliedRows());
        Progress.say("  The replica lacks %s of the handler's committed rows", lost == 0 ? "none" : "at least " + lost);
        tally.addLostRows(fault, lost);
        Progress.pause(readOnly.dividedBy(2));
        database.promote();
        scenario.offsetWatch().promotionEnded();
        newReplica = Progress.inBackground(database::addReplica);
    }

    /** Returns during a call of the handler, or one time in three shortly after, to hit what comes between calls. */
    private Instance awaitCall() {
        Duration delay = ofMillis(random.nextInt(3) == 0 ? random.nextInt(50) : 0);
        List<Instance> candidates = new ArrayList<>(instances);
        Collections.shuffle(candidates, random);
        List<Instance> busy = new ArrayList<>();
        Progress.await("a call of the handler", ofMillis(1), () -> {
            supervise();
            candidates.stream()
                    .filter(each -> !troubled.containsKey(each) && each.isInTransaction())
                    .forEach(busy::add);
            return !busy.isEmpty();
        });
        Progress.pause(delay);
        return busy.get(0).isAtWork() ? busy.get(0) : awaitCall();
    }

    private void report(Fault fault, List<Instance> hit) {
        long open = hit.stream().mapToLong(Instance::openCalls).sum();
        boolean working = hit.stream().anyMatch(Instance::isAtWork);
        tally.addFault(fault, working, open > 0);
        Progress.say(
                "Fault %d: %s hit %s %s, after %,d records",
                ++struck,
                fault,
                hit.stream().map(Instance::name).toList(),
                open > 0 ? "in " + open + (open == 1 ? " call" : " calls") : working ? "between calls" : "idle",
                scenario.topic().sent());
    }

    private List<Instance> untroubled() {
        return instances.stream().filter(each -> !troubled.containsKey(each)).toList();
    }

    private Servers.Single single() {
        return (Servers.Single) servers;
    }

    private Servers.Replicated replicated() {
        return (Servers.Replicated) servers;
    }
}
