package io.messagingfailure.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What a fault run does to the instances, their network and their servers. */
enum Fault {
    /** SIGKILL, and a new process. */
    KILL,
    /** SIGSTOP until the group has evicted the process, then SIGCONT. */
    FREEZE,
    /** SIGSTOP to the process that publishes the outbox, until another has taken over. */
    RELAY_FREEZE,

    /** SIGTERM, and a new process once that one has ended. */
    STOP,
    /** Another consumer joins the group and leaves again. */
    REBALANCE,
    DATABASE_RESTART,
    DATABASE_CRASH,
    BROKER_RESTART,
    /** Nothing passes between one instance and the database for a few seconds. */
    DATABASE_CUT,
    /** One instance's open connections to the database never answer again, while new ones work. */
    DEAD_CONNECTIONS,
    /** Nothing passes between one instance and the brokers until the group has evicted it. */
    BROKERS_CUT,
    /** SIGKILL to a broker that leads a partition or the group. */
    LEADER_KILL,
    /** The primary dies, and a replica that has every commit takes over. */
    PROMOTION,
    /** The primary dies, and a replica that lacks the last commits takes over. */
    LOSSY_PROMOTION;

    /** Only the slow calls of a parallel run are sure to be in flight during an orderly handover. */
    static List<Fault> kinds(boolean replicated, int parallelism, boolean outbox) {
        List<Fault> kinds = new ArrayList<>(disorderly(replicated));
        if (parallelism > 1) {
            kinds.addAll(List.of(STOP, REBALANCE));
        }
        if (outbox) {
            kinds.add(RELAY_FREEZE);
        }
        return kinds;
    }

    private static List<Fault> disorderly(boolean replicated) {
        return replicated
                ? List.of(
                        KILL,
                        FREEZE,
                        DATABASE_CUT,
                        DEAD_CONNECTIONS,
                        BROKERS_CUT,
                        LEADER_KILL,
                        PROMOTION,
                        LOSSY_PROMOTION)
                : List.of(KILL, FREEZE, DATABASE_CUT, DATABASE_RESTART, DATABASE_CRASH, BROKER_RESTART);
    }

    /** Rounds that each have one fault of every kind. */
    static List<Fault> plan(List<Fault> kinds, int count, Random random) {
        List<Fault> plan = new ArrayList<>();
        while (plan.size() < count) {
            List<Fault> round = new ArrayList<>(kinds);
            Collections.shuffle(round, random);
            plan.addAll(round);
        }
        return new ArrayList<>(plan.subList(0, count));
    }
}
