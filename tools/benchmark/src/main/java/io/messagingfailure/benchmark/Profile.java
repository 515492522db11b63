package io.messagingfailure.benchmark;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Where a run's time goes: the processor time of each thread and server, and the time spent in each statement. */
final class Profile {

    /** Set before the first connection is made. Timing statements slows a run a little. */
    static volatile boolean enabled;

    static final StatementTimes statements = new StatementTimes();

    private static final double LEAST_MILLIS = 0.02;
    private static final Map<Long, String> servers = new ConcurrentHashMap<>();

    private final Map<String, Long> before = cpuNanos();

    Profile() {
        statements.reset();
    }

    /** Counts the servers' processes too, with their children. */
    static void watchServers(long brokerPid, long postgresPid) {
        servers.put(brokerPid, "broker");
        servers.put(postgresPid, "PostgreSQL");
    }

    /** The milliseconds since this was made, for each of {@code batches}. */
    String table(double batches) {
        Map<String, Long> cpu = new HashMap<>();
        cpuNanos()
                .forEach((id, nanos) ->
                        cpu.merge(id.substring(0, id.indexOf('#')), nanos - before.getOrDefault(id, 0L), Long::sum));
        StringBuilder text = new StringBuilder();
        cpu.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(entry -> text.append(line(entry.getValue() / batches, "processor: " + entry.getKey())));
        statements
                .totals()
                .forEach(total -> text.append(line(
                        total.nanos() / batches, Report.number(total.calls() / batches) + " x " + total.statement())));
        return text.toString();
    }

    private static String line(double nanos, String what) {
        return nanos / 1e6 < LEAST_MILLIS ? "" : String.format(Locale.ROOT, "%8.2f ms  %s%n", nanos / 1e6, what);
    }

    /** By a name, a {@code #} and the id of the thread or process. Numbers are left out of names, so a pool has one. */
    private static Map<String, Long> cpuNanos() {
        Map<String, Long> nanos = new HashMap<>();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (ThreadInfo thread : threads.dumpAllThreads(false, false, 0)) {
            nanos.put(
                    thread.getThreadName().replaceAll("[#\\d]+", "*") + "#" + thread.getThreadId(),
                    threads.getThreadCpuTime(thread.getThreadId()));
        }
        nanos.put("this JVM in all#", cpuNanos(ProcessHandle.current()));
        servers.forEach((pid, name) -> ProcessHandle.of(pid).stream()
                .flatMap(server -> Stream.concat(Stream.of(server), server.descendants()))
                .forEach(process -> nanos.put(name + "#" + process.pid(), cpuNanos(process))));
        return nanos;
    }

    private static long cpuNanos(ProcessHandle process) {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
    }
}
