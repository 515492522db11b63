package io.messagingfailure.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Checks that calls in the handler at one time share no key, id or coalescing value, and are not too many. */
final class Overlaps {

    /** One stay in the handler. */
    static final class Stay {
        final Thread thread = Thread.currentThread();
        Node.Slot slot;
        List<Sent> messages;

        /** Its lane has lost a partition without letting go of it, so the next owner has not waited. */
        boolean evicted;

        boolean abandoned;
    }

    private final World world;
    private final List<Stay> stays = new ArrayList<>();
    int most;

    Overlaps(World world) {
        this.world = world;
    }

    Stay enter(Node.Slot slot, List<Sent> messages) {
        Stay stay = new Stay();
        stay.slot = slot;
        stay.messages = messages;
        if (world.setup.parallelism == 1) {
            return stay;
        }
        stay.evicted = slot.hasLostACall();
        int ofNode = 1;
        for (Stay other : stays) {
            boolean counts = !other.abandoned && !other.slot.node().dead;
            ofNode += counts && other.slot.node().equals(slot.node()) ? 1 : 0;
            boolean sameLane = other.slot.equals(slot);
            if (other.slot.node().dead || !share(messages, other.messages, sameLane)) {
                continue;
            }
            if (other.abandoned || (!sameLane && (isEvicted(other) || isEvicted(stay)))) {
                world.faults.struck.merge("stale owner beside its successor", 1, Integer::sum);
            } else {
                world.check(false, messages + " are in the handler beside " + other.messages);
            }
        }
        world.check(ofNode <= world.setup.parallelism, ofNode + " calls are in the handler at once");
        most = Math.max(most, ofNode);
        stays.add(stay);
        return stay;
    }

    void leave(Stay stay) {
        stays.remove(stay);
    }

    void abandoned(List<Thread> threads) {
        stays.forEach(stay -> stay.abandoned |= threads.contains(stay.thread));
    }

    void evicted(Node.Slot slot) {
        stays.forEach(stay -> stay.evicted |= stay.slot.equals(slot));
    }

    private boolean isEvicted(Stay stay) {
        return stay.evicted || !world.kafka.isMember(stay.slot.consumer);
    }

    /** Only one lane knows of equal ids in different partitions. */
    private static boolean share(List<Sent> some, List<Sent> others, boolean sameLane) {
        return some.stream()
                .anyMatch(one -> others.stream()
                        .anyMatch(other -> one.equals(other)
                                || (one.envelope.key() != null && one.key.equals(other.key))
                                || (sameLane && one.messageId != null && one.messageId.equals(other.messageId))
                                || (Objects.equals(one.group, other.group)
                                        && (Promise.maySupersede(one, other) || Promise.maySupersede(other, one)))));
    }
}
