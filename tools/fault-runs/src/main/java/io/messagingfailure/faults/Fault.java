package io.messagingfailure.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What a fault run does to the applications and their servers. */
enum Fault {
    /** SIGKILL, and a new process. */
    KILL,
    /** SIGSTOP until the group has evicted the process, then SIGCONT. */
    FREEZE,
    DATABASE_RESTART,
    DATABASE_CRASH,
    BROKER_RESTART;

    /** The first five are one of each kind. After them, kills and freezes are twice as frequent as the others. */
    static List<Fault> plan(int count, Random random) {
        List<Fault> plan = new ArrayList<>();
        while (plan.size() < count) {
            List<Fault> round = new ArrayList<>(List.of(values()));
            if (!plan.isEmpty()) {
                round.addAll(List.of(KILL, FREEZE));
            }
            Collections.shuffle(round, random);
            plan.addAll(round);
        }
        return plan.subList(0, count);
    }
}
