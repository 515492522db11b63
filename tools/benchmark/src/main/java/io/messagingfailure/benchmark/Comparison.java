package io.messagingfailure.benchmark;

import java.util.List;

/**
 * The ratio of two workloads.
 *
 * @param target the least ratio, or the most if {@code atMost}; NaN if there is none
 */
record Comparison(String title, String workload, String baseline, double target, boolean atMost) {

    private static final double NONE = Double.NaN;

    static final List<Comparison> ALL = List.of(
            new Comparison("+1 ms: a 50 ms call, 64 at once", "slow+1ms", "slow-peer+1ms", 0.95, false),
            new Comparison("+1 ms: the same with 2% failing", "slow-failing+1ms", "slow+1ms", 0.9, false),
            new Comparison("+1 ms: a 200 ms call, 1,024 at once", "wide+1ms", "wide-peer+1ms", 0.9, false),
            new Comparison("+1 ms: one message a call, serial", "serial+1ms", "serial-peer+1ms", 0.95, false),
            new Comparison("+1 ms: batches", "starter+1ms", "transactional+1ms", 1.0, false),
            new Comparison("+1 ms: batches, 0.1% opaque poison", "opaque+1ms", "transactional+1ms", 0.45, false),
            new Comparison("+1 ms: an adopted record listener", "listener+1ms", "listener-plain+1ms", 0.9, false),
            new Comparison(
                    "+1 ms: the same with @Transactional", "listener-once+1ms", "listener-once-plain+1ms", 0.9, false),
            new Comparison("An adopted record listener", "listener", "listener-plain", 0.9, false),
            new Comparison("No failures", "starter", "plain", 1.0, false),
            new Comparison("1% named poison, against a dead-letter topic", "named", "peer-topic", 2, false),
            new Comparison("1% named poison, against a JDBC recoverer", "named", "peer-jdbc", 1.2, false),
            new Comparison("0.1% opaque poison", "opaque", "plain", 0.5, false),
            new Comparison("0.1% opaque poison, thrown after the insert", "opaque-late", "plain", 0.5, false),
            new Comparison("1% retried after 1 s, named", "retry", "starter", 0.5, false),
            new Comparison("1% retried after 1 s, opaque", "retry-opaque", "starter", 0.5, false),
            new Comparison("inbox.mode: always", "always", "plain", 0.33, false),
            new Comparison("Deduplication by id", "dedup", "plain", 0.4, false),
            new Comparison("An event for each record", "outbox", "outbox-peer", 0.4, false),
            new Comparison("Replay", "replay", "starter", 0.25, false),
            new Comparison("Send to commit, 99th percentile", "latency", "peer-latency", 1.2, true),
            new Comparison("Full tables", "full-tables", "starter", 0.9, false),
            new Comparison("Full tables, with a million failed keys", "failed-keys", "starter", 0.9, false),
            new Comparison("Ten times the records, time per record", "starter", "tenfold", 1.2, true),
            new Comparison("Ten times the batch size, time per record", "starter", "big-batch", 1.2, true),
            new Comparison("No failures, against synchronous commits", "starter", "plain-sync", NONE, false),
            new Comparison("No failures, batches of 5,000", "big-batch", "plain-big-batch", NONE, false),
            new Comparison("No failures, two consumers", "two", "plain-two", NONE, false),
            new Comparison(
                    "Each record overtakes a dead letter of its own key", "overtake-each", "starter", NONE, false),
            new Comparison("1% named poison with a rollback", "named-first", "named", NONE, false),
            new Comparison("+1 ms: batches, against auto-commit", "starter+1ms", "plain+1ms", NONE, false),
            new Comparison(
                    "+1 ms: named poison, against a dead-letter topic", "named+1ms", "peer-topic+1ms", NONE, false),
            new Comparison("+1 ms: named poison, against a JDBC recoverer", "named+1ms", "peer-jdbc+1ms", NONE, false),
            new Comparison("+1 ms: opaque poison, against auto-commit", "opaque+1ms", "plain+1ms", NONE, false));
}
