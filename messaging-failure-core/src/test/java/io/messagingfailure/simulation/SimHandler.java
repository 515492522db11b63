package io.messagingfailure.simulation;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.MessageId;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A decoder and a handler that behave as each message's {@link Kind} and the world's outage say. */
public final class SimHandler implements Handler {

    /** What the handler receives. It can be changed, as a user's objects can. */
    public static final class Work {

        public final Sent sent;
        boolean changed;

        Work(Sent sent) {
            this.sent = sent;
        }
    }

    /** A handler of a test's own. */
    @FunctionalInterface
    public interface Script {

        void handle(List<Work> batch, Consumer<Work> write) throws Throwable;
    }

    /** It has no stack trace, for speed. */
    public static class Unclassified extends RuntimeException {

        public Unclassified() {
            this(null);
        }

        Unclassified(Throwable cause) {
            super("simulated", cause, false, false);
        }
    }

    /** It is bypassed. */
    public static final class GatewayDown extends Unclassified {}

    /** It is dead-lettered at once. */
    public static final class Invalid extends Unclassified {}

    /** It is discarded. */
    public static final class Stale extends Unclassified {}

    /** It is retried in place twice, and from the inbox once. */
    public static final class Locked extends Unclassified {}

    /** What is failing, whatever the message. */
    public enum Outage {
        NONE,
        UNCLASSIFIED,
        REFUSED,
        /** Connections are refused for the messages with an even id. */
        HALF_REFUSED,
        BYPASSED,
        NOTHING_DECODES,
        DESERIALIZER_DOWN
    }

    private final World world;
    private final Node node;
    private final SimStore store;
    private final Node.Slot slot;

    SimHandler(World world, Node.Slot slot, SimStore store) {
        this.world = world;
        this.node = slot.node();
        this.store = store;
        this.slot = slot;
    }

    @Override
    public Decoded decode(Envelope envelope) {
        Sent sent = world.sent.get(Sent.idOf(envelope));
        sent.decodings++;
        Kind kind = sent.behaviour(world.clock.millis());
        boolean decoderDown = world.outage == Outage.NOTHING_DECODES || world.outage == Outage.DESERIALIZER_DOWN;
        if ((decoderDown && world.isHit(sent)) || kind == Kind.UNDECODABLE) {
            return new Decoded.Undecodable(
                    new Unclassified(), world.outage == Outage.DESERIALIZER_DOWN || world.ownDeserializer);
        }
        if (kind == Kind.TOMBSTONE) {
            return new Decoded.Tombstone(new Unclassified());
        }
        if (kind == Kind.KILLER && world.killsInDecoding) {
            throw node.kill();
        }
        MessageId id = sent.messageId == null ? null : MessageId.of(sent.messageId);
        return new Decoded.Item(new Work(sent), null, false, id, sent.coalesceKey, sent.group);
    }

    @Override
    public Executor decodingExecutor() {
        return job -> world.otherThread.execute(() -> {
            if (!node.dead) {
                store.onAnotherConnection(job);
            }
        });
    }

    @Override
    public boolean commitsItself() {
        return world.setup.commitsItself;
    }

    @Override
    public void handle(List<Decoded.Item> items) throws Throwable {
        world.faults.strike(node, Faults.Point.IN_HANDLER);
        List<Work> batch = items.stream().map(item -> (Work) item.argument()).toList();
        world.check(!batch.isEmpty() && batch.size() <= world.setup.lane().callSize(), "a call is empty or too large");
        world.check(batch.stream().noneMatch(work -> work.changed), "a re-run sees what an earlier run changed");
        world.check(
                batch.stream().allMatch(work -> Objects.equals(work.sent.group, node.tenant.get())),
                "a call mixes groups");
        for (Work work : batch) {
            work.changed = true;
            work.sent.runs++;
            work.sent.firstRunAt = Math.min(work.sent.firstRunAt, world.clock.millis());
        }
        world.calls.add(batch.stream().map(work -> work.sent).toList());
        world.trace(() -> "call " + world.calls.get(world.calls.size() - 1) + ", outage " + world.outage);
        Overlaps.Stay stay = world.overlaps.enter(slot, world.calls.get(world.calls.size() - 1));
        try {
            work(batch);
        } finally {
            world.overlaps.leave(stay);
        }
    }

    private void work(List<Work> batch) throws Throwable {
        long millis = world.setup.callMillis;
        world.workers.spend(
                world.workers.isWorker() && world.unevenCalls ? world.random.nextLong(40 * millis + 1) : millis);
        if (!commitsItself() && world.faults.hits(world.faults.statementFails, "connection lost in a call")) {
            // A handler that blames its item for every database error.
            store.breakConnection();
            throw world.random.nextBoolean()
                    ? new Invalid()
                    : ApplyItemException.deadLetterAndReplayOthers(batch.get(0));
        }
        if (world.script != null) {
            world.script.handle(batch, work -> store.write(work.sent));
        } else {
            failInOutage(batch);
            behave(batch);
        }
    }

    private void failInOutage(List<Work> batch) throws Throwable {
        if (batch.stream().noneMatch(work -> world.isHit(work.sent))) {
            return;
        } else if (world.outage == Outage.UNCLASSIFIED) {
            throw new Unclassified();
        } else if (world.outage == Outage.BYPASSED) {
            throw new Unclassified(new GatewayDown());
        } else if (world.outage == Outage.REFUSED
                || (world.outage == Outage.HALF_REFUSED && batch.stream().anyMatch(work -> work.sent.id % 2 == 0))) {
            throw new Unclassified(new ConnectException());
        }
    }

    private void behave(List<Work> batch) throws InterruptedException {
        List<Work> poison = new ArrayList<>();
        List<ItemFailure> failures = new ArrayList<>();
        List<Work> good = new ArrayList<>();

        for (Work work : batch) {
            world.outsideEffects.add(work.sent);
            switch (work.sent.behaviour(world.clock.millis())) {
                case FLAKY, OPAQUE -> throw new Unclassified();
                case LOCKED -> throw new Locked();
                case INVALID -> throw new Unclassified(new Invalid());
                case STALE -> throw new Stale();
                case KILLER -> throw node.kill();
                case HANGS -> hang();
                case DEAF -> {
                    ignoreInterrupt();
                    batch.forEach(each -> store.write(each.sent));
                    return;
                }
                case BREAKS_COMMIT -> {
                    if (commitsItself()) {
                        throw new Unclassified();
                    }
                    store.doom(new Unclassified());
                }
                case NAMED -> poison.add(work);
                case THROTTLED ->
                    failures.add(new ItemFailure(ApplyItemException.index(batch.indexOf(work)), new Unclassified()));
                case REJECTED -> failures.add(new ItemFailure(work, new Invalid()));
                default -> good.add(work);
            }
        }
        if (poison.isEmpty() && failures.isEmpty()) {
            good.forEach(work -> store.write(work.sent));
        } else {
            throw name(poison, failures, good);
        }
    }

    private void hang() throws InterruptedException {
        world.spend(world.setup.timeout);
        slot.vigil().check();
        world.check(Thread.interrupted(), "a call that ran past its timeout is not interrupted");
        throw new InterruptedException();
    }

    private void ignoreInterrupt() {
        if (world.workers.isWorker()) {
            for (int look = 0; look < 2; look++) {
                world.spend(world.setup.timeout);
                slot.vigil().check();
            }
            world.overlaps.abandoned(slot.vigil().abandonWorkers(Integer.MAX_VALUE));
            world.workers.spend(world.random.nextInt(3_000));
            return;
        }
        world.clock.advance(world.setup.timeout.toMillis());
        world.check(!slot.vigil().check(), "a call is given up as soon as it is interrupted");
        world.clock.advance(Math.min(30_000, world.setup.timeout.toMillis()));
        world.check(
                slot.vigil().check() && slot.vigil().abandonThread(),
                "a call that ignores its interrupt is not abandoned");
    }

    /** Picks a factory at random. Those that acknowledge write only what they acknowledge. */
    private ApplyItemException name(List<Work> poison, List<ItemFailure> failures, List<Work> good) {
        Random random = world.random;
        int form = world.alwaysReplayOthers ? 0 : random.nextInt(3);
        if (form != 0 && random.nextInt(5) == 0) {
            store.doom(new IllegalStateException("rollback-only"));
        }
        List<Work> written = form == 2 && failures.isEmpty()
                ? good.stream().filter(work -> random.nextInt(4) > 0).toList()
                : good;
        written.forEach(work -> store.write(work.sent));
        if (!failures.isEmpty()) {
            poison.forEach(work -> failures.add(new ItemFailure(work, new Invalid())));
            return form == 0
                    ? ApplyItemException.failAndReplayOthers(failures)
                    : ApplyItemException.failAndAckOthers(failures);
        }
        return switch (form) {
            case 0 -> ApplyItemException.deadLetterAndReplayOthers(random.nextBoolean() ? poison : poison.get(0));
            case 1 -> ApplyItemException.deadLetterAndAckOthers(poison);
            default -> ApplyItemException.deadLetter(poison, written);
        };
    }
}
