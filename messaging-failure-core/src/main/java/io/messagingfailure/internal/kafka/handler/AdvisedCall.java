package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.RearrangedException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call of a handler, with what the method got and threw beneath its advice, on whichever thread. Advice that ran a
 * failed method again, or swallowed its failure, would make the lane commit what the failed attempt wrote.
 */
final class AdvisedCall {

    private final AdviceWatch watch;
    private final Signature signature;
    private final List<Decoded.Item> items;

    /** Outside the lane's transaction, advice may retry and fall back. */
    private final boolean failureIsFinal = TransactionSynchronizationManager.isSynchronizationActive();

    private final BitSet changed = new BitSet();
    private boolean replaced;
    private boolean returned;
    private int running;
    private @Nullable Throwable failure;

    AdvisedCall(AdviceWatch watch, Signature signature, List<Decoded.Item> items) {
        this.watch = watch;
        this.signature = signature;
        this.items = items;
    }

    AdviceWatch watch() {
        return watch;
    }

    /** Runs the method itself, with the argument that the advice has passed on. */
    @Nullable
    Object run(@Nullable Object argument, AdviceWatch.Step method) throws Throwable {
        enter(argument);
        Throwable thrown = null;
        try {
            return method.run();
        } catch (Throwable e) {
            thrown = e;
            throw e;
        } finally {
            leave(argument, thrown);
        }
    }

    private synchronized void enter(@Nullable Object argument) throws Throwable {
        if (failure != null) {
            throw failure;
        }
        replaced |= items.size() > 1 && (returned || running > 0 || !signature.holdsExactly(items, argument));
        running++;
    }

    private synchronized void leave(@Nullable Object argument, @Nullable Throwable thrown) {
        running--;
        if (thrown == null) {
            returned = true;
            return;
        }
        if (failureIsFinal && failure == null) {
            failure = thrown;
        }
        if (!replaced && argument != null) {
            changed.or(signature.changedPlaces(items, argument));
        }
    }

    /** Called when the advice has returned. Throws unless the method's work is done too. */
    synchronized void requireSuccess() throws Throwable {
        if (failure != null) {
            throw failure;
        }
        if (running > 0) {
            throw new IllegalStateException(
                    "Advice returned while the handler was still running on another thread. It must wait for the handler, or throw.");
        }
    }

    /** What the lane must be told of a failure, given the argument that it passed. */
    synchronized Throwable report(Throwable thrown, Object argument) {
        BitSet places = signature.changedPlaces(items, argument);
        places.or(changed);
        if (replaced) {
            places.set(0, items.size());
        }
        return places.isEmpty() ? thrown : new RearrangedException(thrown, places, replaced);
    }
}
