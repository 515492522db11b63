package io.messagingfailure.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * The threads that make a handler's parallel calls. Its lanes share a number of places, one for each call, and get
 * them in the order of asking.
 */
public final class Workers {

    private final Executor executor;
    private final List<Account> line = new ArrayList<>();
    private int free;

    /** @param executor starts each task at once */
    public Workers(int places, Executor executor) {
        this.free = places;
        this.executor = executor;
    }

    /** Opens a lane's account. {@code wake} runs when its turn has come. */
    public Account open(Runnable wake) {
        return new Account(wake);
    }

    /** What one lane has of the places. */
    public final class Account {

        private final Runnable wake;
        private boolean reserved;
        private boolean closed;
        private int running;

        private Account(Runnable wake) {
            this.wake = wake;
        }

        /** Returns whether the lane has a place for its next call. If not, it waits in line for one. */
        public boolean reserve() {
            synchronized (Workers.this) {
                if (!reserved && !closed) {
                    if (!line.contains(this)) {
                        line.add(this);
                    }
                    reserved = line.indexOf(this) < free;
                    if (reserved) {
                        line.remove(this);
                        free--;
                    }
                }
                return reserved;
            }
        }

        /** How many calls could start now. */
        public int available() {
            synchronized (Workers.this) {
                return free + (reserved ? 1 : 0);
            }
        }

        /** Makes a call in the reserved place, which stays taken until {@link #ended()}. */
        public void run(Runnable call) {
            synchronized (Workers.this) {
                reserved = false;
                running++;
            }
            executor.execute(call);
        }

        public void ended() {
            synchronized (Workers.this) {
                running--;
                giveBack(1);
            }
        }

        /** The lane has no call to make, so it needs neither its reserved place nor its place in line. */
        public void pass() {
            synchronized (Workers.this) {
                if (line.remove(this) || reserved) {
                    giveBack(reserved ? 1 : 0);
                    reserved = false;
                }
            }
        }

        /** Gives up every place, those of calls that have not ended too. */
        public void close() {
            synchronized (Workers.this) {
                pass();
                giveBack(running);
                closed = true;
            }
        }

        private void giveBack(int places) {
            free += closed ? 0 : places;
            for (Account next : line.subList(0, Math.min(free, line.size()))) {
                if (!next.equals(this)) {
                    next.wake.run();
                }
            }
        }
    }
}
