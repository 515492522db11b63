package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.faults.app.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Three instances work through a steady stream of records while faults strike. */
final class FaultRun {

    static final int INSTANCES = 3;
    private static final int PARTITIONS = 6;

    /** The next fault waits this long, and then only for a call of the handler, not for full recovery. */
    private static final Duration LEAST_GAP = ofSeconds(1);

    /** What a fault takes on average, by which records are spread over the run. */
    private static final Duration USUAL_GAP = ofSeconds(2);

    /** Opaque poison takes 7 s to use up its retries, and longer under faults, so the last faults have none. */
    private static final int FAULTS_WITHOUT_OPAQUE_POISON = 6;

    /** Records for this many gaps follow the last fault. They are also the reserve for a fault that comes late. */
    private static final int GAPS_AFTER_FAULTS = 2;

    private static final Duration SEND_INTERVAL = ofMillis(40);

    private static final Duration OFFSET_INTERVAL = ofMillis(300);

    /** The next rebalance would hide a stall, so after this many faults the instances must catch up unaided. */
    private static final int FAULTS_BETWEEN_CALMS = 10;

    private final Scenario scenario;
    private final Saboteur saboteur;
    private final int records;
    private volatile int faultsLeft;
    private volatile boolean mended;

    private FaultRun(Scenario scenario, Saboteur saboteur, Options options) {
        this.scenario = scenario;
        this.saboteur = saboteur;
        this.records = options.records();
        this.faultsLeft = options.faults();
    }

    static void run(Servers servers, Options options) throws IOException {
        Random random = new Random(options.seed());
        double opaqueShare = Math.max(0.1, 1 - (double) FAULTS_WITHOUT_OPAQUE_POISON / options.faults());
        Workload workload = Workload.mixed(options.records(), (int) (options.records() * opaqueShare), random);
        Progress.say(
                "%s protocol, inbox %s, %s with parallelism %d; %,d records, of which %,d named poison, %,d opaque poison and %,d flaky",
                options.protocol(),
                options.inbox(),
                options.calls(),
                options.parallelism(),
                workload.size(),
                workload.count(Kind.NAMED_POISON),
                workload.count(Kind.OPAQUE_POISON),
                workload.count(Kind.FLAKY));
        List<Fault> plan = Fault.plan(
                Fault.kinds(options.replicated(), options.parallelism(), options.outbox()), options.faults(), random);
        Tally tally = new Tally();
        try (Scenario scenario = new Scenario(servers, "orders", workload, PARTITIONS)) {
            Bystander bystander = new Bystander(servers.bootstrapServers(), "orders", options.protocol());
            Saboteur saboteur =
                    new Saboteur(servers, scenario, start(servers, scenario, options), bystander, random, tally);
            Audit.Totals totals = new FaultRun(scenario, saboteur, options).play(plan);
            if (options.parallelism() > 1 && totals.mostAtOnce() < 2) {
                throw new RunFailedException("No instance ever ran two calls at once");
            }
            tally.add(totals);
        }
        System.out.println(tally.faultTable());
        if (options.results() != null) {
            tally.save(options.results());
        }
    }

    private static List<Instance> start(Servers servers, Scenario scenario, Options options) throws IOException {
        List<String> further = options.outbox() ? List.of(scenario.expectEvents(PARTITIONS)) : List.of();
        List<Instance> instances = new ArrayList<>();
        for (int i = 0; i < INSTANCES; i++) {
            instances.add(Instance.create(i, servers, scenario, options, further));
        }
        List<Application> applications =
                instances.stream().map(Instance::application).toList();
        applications.forEach(Application::start);
        Progress.await("the applications to start", ofMillis(20), () -> {
            applications.forEach(Application::requireAlive);
            return applications.stream()
                    .allMatch(each -> each.gauges().started().get() > 0);
        });
        return instances;
    }

    private Audit.Totals play(List<Fault> plan) throws IOException {
        CompletableFuture<Void> sending = Progress.inBackground(this::sendSteadily);
        // A failover that lost the group's very first claims would look like a wiped database.
        await("the first commits", () -> scenario.topic().offsets().stream().allMatch(each -> each.committed() > 0));
        CompletableFuture<Void> watching = Progress.inBackground(this::watchOffsets);
        int faults = plan.size();
        Instant first = Instant.now();
        while (!plan.isEmpty()) {
            Progress.pause(LEAST_GAP);
            Progress.hasSucceeded(sending);
            await("the servers to recover", () -> plan.stream().anyMatch(saboteur::isReadyFor));
            Fault next = plan.stream().filter(saboteur::isReadyFor).findFirst().orElseThrow();
            plan.remove(next);
            saboteur.strike(next);
            faultsLeft = plan.size();
            if (!plan.isEmpty() && (faults - plan.size()) % FAULTS_BETWEEN_CALMS == 0) {
                requireNoStall();
            }
        }
        Progress.say(
                "%d faults, one every %.1f s",
                faults, Duration.between(first, Instant.now()).toMillis() / 1000.0 / faults);
        await("the last records to be sent", () -> Progress.hasSucceeded(sending));
        requireNoStall();
        mended = true;
        await("the last look at the offsets", () -> Progress.hasSucceeded(watching));
        Audit.Totals totals = scenario.finish(saboteur::supervise);
        Progress.say(
                "%s; %,d were applied on a retry; the offsets were checked %,d times",
                totals, scenario.retried(), scenario.offsetWatch().looks());
        return totals;
    }

    private void watchOffsets() {
        while (!mended) {
            scenario.watchOffsets();
            Progress.pause(OFFSET_INTERVAL);
        }
    }

    /** The records that were sent until the faults had been mended must get through with no further fault. */
    private void requireNoStall() {
        await("the faults to end", saboteur::hasMendedAll);
        int sent = scenario.topic().sent();
        Instant start = Instant.now();
        for (BitSet open = scenario.notYetApplied(sent); !open.isEmpty(); open = scenario.notYetApplied(sent)) {
            if (Instant.now().isAfter(start.plus(Progress.PATIENCE))) {
                throw new RunFailedException("%s: %,d healthy records still wait after %d s with no fault, such as %s"
                        .formatted(
                                Audit.Violation.STALL,
                                open.cardinality(),
                                Progress.PATIENCE.toSeconds(),
                                open.stream().limit(10).boxed().toList()));
            }
            Progress.pause(ofMillis(400));
            saboteur.supervise();
        }
        Progress.say(
                "Caught up in %.1f s", Duration.between(start, Instant.now()).toMillis() / 1000.0);
    }

    private void await(String goal, BooleanSupplier condition) {
        Progress.await(goal, ofMillis(100), () -> {
            saboteur.supervise();
            return condition.getAsBoolean();
        });
    }

    /**
     * Spreads what is left over the faults that are left. The rate falls while a fault is overdue, so that the records
     * outlast the faults however long they take.
     */
    private void sendSteadily() {
        double due = 0;
        while (due < records) {
            int left = faultsLeft;
            double from = due;
            double share = (records - from) / (left + GAPS_AFTER_FAULTS);
            long start = System.nanoTime();
            while (left == faultsLeft && due < records) {
                Progress.pause(SEND_INTERVAL);
                double gaps = (double) (System.nanoTime() - start) / USUAL_GAP.toNanos();
                due = from + share * (left == 0 || gaps < 1 ? gaps : 1 + Math.log(gaps) / 2);
                scenario.topic().sendUpTo((int) Math.min(due, records));
            }
        }
        scenario.topic().sendAll();
    }
}
