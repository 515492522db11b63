package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.faults.app.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Three applications work through a steady stream of records while faults strike. */
final class FaultRun {

    private static final int APPLICATIONS = 3;
    private static final int PARTITIONS = 6;

    /** The next fault waits this long, and then only for a call of the handler, not for full recovery. */
    private static final Duration LEAST_GAP = ofSeconds(2);

    /** What a fault takes on average, by which records are spread over the run. */
    private static final Duration USUAL_GAP = ofMillis(2_500);

    /** Opaque poison takes 21 s to use up its retries, which is about this many faults. */
    private static final int FAULTS_WITHOUT_OPAQUE_POISON = 8;

    private static final Duration SEND_INTERVAL = ofMillis(10);
    private static final Duration RECENTLY = ofMillis(500);

    private final Servers servers;
    private final Options options;
    private final Scenario scenario;
    private final Random random;
    private final List<Application> applications = new ArrayList<>();
    private final List<CompletableFuture<Void>> background = new ArrayList<>();
    private volatile int struck;
    private int amidWork;
    private int inTransaction;

    private FaultRun(Servers servers, Options options, Scenario scenario, Random random) {
        this.servers = servers;
        this.options = options;
        this.scenario = scenario;
        this.random = random;
    }

    static void run(Servers servers, Options options) throws IOException {
        Random random = new Random(options.seed());
        double opaqueShare = Math.max(0.1, 1 - (double) FAULTS_WITHOUT_OPAQUE_POISON / options.faults());
        Workload workload = Workload.mixed(options.records(), (int) (options.records() * opaqueShare), random);
        Progress.say(
                "%s protocol, inbox %s; %,d records, of which %,d named poison, %,d opaque poison and %,d flaky",
                options.protocol(),
                options.inbox(),
                workload.size(),
                workload.count(Kind.NAMED_POISON),
                workload.count(Kind.OPAQUE_POISON),
                workload.count(Kind.FLAKY));
        try (Scenario scenario = new Scenario(servers, "orders", workload, PARTITIONS)) {
            new FaultRun(servers, options, scenario, random).play(Fault.plan(options.faults(), random));
        }
    }

    private void play(List<Fault> plan) throws IOException {
        for (int i = 1; i <= APPLICATIONS; i++) {
            applications.add(scenario.application("app" + i, Application.QUICK, properties()));
        }
        applications.forEach(Application::start);
        Progress.await("the applications to start", ofMillis(20), () -> {
            applications.forEach(Application::requireAlive);
            return applications.stream()
                    .allMatch(each -> each.gauges().started().get() > 0);
        });
        background.add(Progress.inBackground(this::sendSteadily));
        Instant first = Instant.now();
        for (Fault fault : plan) {
            Progress.pause(LEAST_GAP);
            strike(fault, awaitBusyApplication());
        }
        Progress.say(
                "%d faults, one every %.1f s. %d hit work in flight, %d of them inside a handler's transaction",
                struck, Duration.between(first, Instant.now()).toMillis() / 1000.0 / struck, amidWork, inTransaction);
        Progress.await("the last records to be sent", ofMillis(50), () -> {
            supervise();
            return background.stream().allMatch(CompletableFuture::isDone);
        });
        String totals = scenario.finish(this::supervise);
        Progress.say("%s; %,d were applied on a retry", totals, scenario.retried());
    }

    private String[] properties() {
        String consumer = "spring.kafka.consumer.properties.";
        List<String> properties = new ArrayList<>(List.of(
                "trial.work=5ms",
                "messaging.inbox.mode=" + options.inbox(),
                consumer + "group.protocol=" + options.protocol()));
        if (options.protocol().equals("classic")) {
            properties.add(consumer + "session.timeout.ms=" + Servers.SESSION.toMillis());
            properties.add(consumer + "heartbeat.interval.ms=200");
        }
        return properties.toArray(String[]::new);
    }

    /** Spreads what is left over the faults that are left, so that the records outlast them however long they take. */
    private void sendSteadily() {
        double due = 0;
        double perGap = 0;
        long before = System.nanoTime();
        while (due < options.records()) {
            Progress.pause(SEND_INTERVAL);
            int faultsLeft = options.faults() - struck;
            if (faultsLeft > 0) {
                perGap = (options.records() - due) / (faultsLeft + 0.5);
            }
            long now = System.nanoTime();
            due += perGap * Math.min(1, (double) (now - before) / USUAL_GAP.toNanos());
            before = now;
            scenario.topic().sendUpTo((int) Math.min(due, options.records()));
        }
        scenario.topic().sendAll();
    }

    /** Returns during a call of the handler, or one time in three shortly after, to hit what comes between calls. */
    private Application awaitBusyApplication() {
        Duration delay = ofMillis(random.nextInt(3) == 0 ? random.nextInt(50) : 0);
        List<Application> candidates = new ArrayList<>(applications);
        Collections.shuffle(candidates, random);
        List<Application> busy = new ArrayList<>();
        Progress.await("a call of the handler", ofMillis(1), () -> {
            supervise();
            candidates.stream()
                    .filter(each -> !each.isFrozen() && isInTransaction(each))
                    .forEach(busy::add);
            return !busy.isEmpty();
        });
        Progress.pause(delay);
        return busy.get(0);
    }

    private void strike(Fault fault, Application busy) {
        Duration down = ofMillis(random.nextInt(1_000));
        switch (fault) {
            case KILL -> {
                busy.kill();
                report(fault, List.of(busy));
                busy.start();
            }
            case FREEZE -> {
                busy.freeze();
                report(fault, List.of(busy));
                background.add(Progress.inBackground(() -> thawOnceEvicted(busy, down)));
            }
            case DATABASE_RESTART -> interrupt(fault, servers.database()::stop, down, servers.database()::startAgain);
            case DATABASE_CRASH -> interrupt(fault, servers.database()::crash, down, servers.database()::startAgain);
            case BROKER_RESTART -> interrupt(fault, servers.kafka()::stop, down, servers.kafka()::startAgain);
        }
    }

    private void interrupt(Fault fault, Runnable stop, Duration down, Runnable start) {
        report(fault, applications.stream().filter(each -> !each.isFrozen()).toList());
        stop.run();
        Progress.pause(down);
        start.run();
    }

    private void thawOnceEvicted(Application frozen, Duration further) {
        Progress.pause(Servers.SESSION);
        Progress.await(
                "the group to evict " + frozen.name(),
                ofMillis(200),
                () -> scenario.topic().hasEvicted(frozen));
        Progress.pause(further);
        frozen.thaw();
    }

    private void report(Fault fault, List<Application> hit) {
        long recently = System.currentTimeMillis() - RECENTLY.toMillis();
        boolean open = hit.stream().anyMatch(FaultRun::isInTransaction);
        boolean working =
                open || hit.stream().anyMatch(each -> each.gauges().lastCallAt().get() >= recently);
        inTransaction += open ? 1 : 0;
        amidWork += working ? 1 : 0;
        int number = struck + 1;
        struck = number;
        Progress.say(
                "Fault %d: %s hit %s %s, after %,d records",
                number,
                fault,
                hit.stream().map(Application::name).toList(),
                open ? "in a transaction" : working ? "between calls" : "idle",
                scenario.topic().sent());
    }

    private static boolean isInTransaction(Application application) {
        return application.gauges().inTransaction().get() > 0;
    }

    /** An application cannot start without its database, and is then started again. It may end in no other way. */
    private void supervise() {
        for (Application application : applications) {
            if (application.isAlive()) {
                continue;
            }
            if (application.gauges().started().get() > 0) {
                application.requireAlive();
            }
            Progress.say("%s did not start, and tries again", application.name());
            application.start();
        }
        background.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
    }
}
