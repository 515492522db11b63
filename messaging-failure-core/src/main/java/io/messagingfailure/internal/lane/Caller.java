package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.RearrangedException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.rules.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Makes one call of the handler, in its transaction, and settles or judges what comes of it. */
final class Caller {

    private static final Log log = LogFactory.getLog(Lane.class);

    private final LaneContext context;
    private final Judge judge;
    private final Settler settler;
    private final Watchdog watchdog;
    private final Lookahead lookahead;
    private final BooleanSupplier stopping;
    private final Set<String> explained = new HashSet<>();

    Caller(
            LaneContext context,
            Judge judge,
            Settler settler,
            Watchdog watchdog,
            Lookahead lookahead,
            BooleanSupplier stopping) {
        this.context = context;
        this.judge = judge;
        this.settler = settler;
        this.watchdog = watchdog;
        this.lookahead = lookahead;
        this.stopping = stopping;
    }

    /** @throws Bypassed if the failure is bypassed */
    void call(Batch batch, Call call) {
        // Exceptions must not pile up over the calls of a batch, and this call might reuse one.
        for (Message message : batch.open) {
            if (message.verdict instanceof Verdict.Failed earlier) {
                earlier.diagnosis().withFrames();
            }
        }
        List<Envelope> repeated = new ArrayList<>();
        for (Message message : call.messages()) {
            if (message.isReplay() || message.attempts.failed()) {
                repeated.add(message.envelope);
            }
        }
        Attempt attempt = new Attempt(batch, call);
        LaneListener.CallScope scope =
                context.listener().calling(call.messages().size(), repeated);
        try {
            attempt.runInHook();
        } finally {
            scope.end(attempt.failure);
        }
        if (attempt.failure == null) {
            batch.isolation.succeeded(call.messages().size());
        } else if (!stopping.getAsBoolean()) {
            // Shutdown breaks what handlers depend on, so a failure during it says nothing about the message.
            attempt.judge(attempt.failure);
        }
    }

    private final class Attempt {

        private final Batch batch;
        private final Call call;

        private boolean ran;
        private boolean judged;
        private boolean connectionLost;
        private @Nullable Throwable failure;
        private BitSet rearranged = new BitSet();
        private boolean replaced;

        /** The lane's own trouble, which passes the hook by so that the hook cannot swallow it. */
        private @Nullable Throwable trouble;

        Attempt(Batch batch, Call call) {
            this.batch = batch;
            this.call = call;
        }

        void runInHook() {
            try {
                watchdog.start();
                context.hook().around(context.settings().handler(), call.group(), this::runOnce);
                if (!ran) {
                    failure = new IllegalStateException("A TransactionHook returned without running the transaction");
                }
            } catch (Throwable e) {
                if (ran) {
                    log.error(context.subject()
                            + ": a TransactionHook threw after the transaction, which changes nothing: "
                            + Failures.summaryWithFrames(e));
                } else {
                    failure = e;
                }
            } finally {
                watchdog.stop();
            }
            if (trouble instanceof Error error) {
                throw error;
            } else if (trouble instanceof RuntimeException exception) {
                throw exception;
            }
        }

        private void runOnce() {
            if (ran) {
                throw new IllegalStateException("A TransactionHook ran the transaction twice");
            }
            ran = true;
            try {
                transact();
            } catch (RuntimeException | Error e) {
                trouble = e;
            }
        }

        private void transact() {
            watchdog.stop();
            Transaction transaction =
                    context.settings().transactional() ? context.store().begin() : null;
            try {
                invoke(transaction);
                // Flushing and committing can hang too.
                watchdog.start(transaction);
                if (failure == null) {
                    failure = commit(call.messages(), transaction);
                } else if (!stopping.getAsBoolean()) {
                    acknowledgeSome(failure, transaction);
                }
            } finally {
                connectionLost |= transaction != null && !transaction.rollback();
            }
            if (watchdog.stop() && connectionLost) {
                failure = watchdog.timeout(failure);
            }
        }

        /** Returns why the handler's writes could not commit, or null if they did. */
        private @Nullable Throwable commit(Collection<Message> handled, @Nullable Transaction transaction) {
            Commit.Refused refused = settler.commit(batch, call, handled, transaction);
            connectionLost = refused != null && refused.connectionLost();
            return refused == null ? null : refused.cause();
        }

        private void invoke(@Nullable Transaction transaction) {
            List<Decoded.Item> items = new ArrayList<>(call.messages().size());
            for (Message message : call.messages()) {
                Decoded.Item item = requireNonNull(message.item);
                context.handler().delivering(item, message.attempt(), message.deadLetterId);
                items.add(item);
                message.itemUsed = !item.immutable();
            }
            lookahead.calling(call.messages());
            watchdog.start(transaction);
            try {
                context.handler().handle(items);
            } catch (RearrangedException e) {
                failure = e.getCause();
                rearranged = e.places();
                replaced = e.replaced();
            } catch (Throwable e) {
                failure = e;
            }
            if (watchdog.stop()) {
                failure = watchdog.timeout(failure);
            }
        }

        /** Judges named items while the transaction is open, and commits it for those that are acknowledged. */
        private void acknowledgeSome(Throwable thrown, @Nullable Transaction transaction) {
            NamedItems named = namedBy(thrown);
            if (named == null) {
                return;
            }
            judge.named(batch, named);
            judged = true;
            if (named.acknowledged().isEmpty()) {
                return;
            }
            if (replaced) {
                explainOnce("advice passed the method another list than the batch, so it is unknown what is done");
                return;
            }
            if (named.unclear() && transaction != null) {
                explainOnce(
                        "\"the others\" include a later message of a failed key, which the handler may have skipped."
                                + " To avoid this, list what is done in fail(failures, acknowledged) or deadLetter(poison, acknowledged)");
                return;
            }
            if (call.breaksKeyOrder(named.acknowledged(), context.settings().holdKey())) {
                explainOnce("an acknowledged item would overtake an unfinished one with the same key");
                return;
            }
            Throwable refusal = commit(named.acknowledged(), transaction);
            if (refusal != null && !connectionLost) {
                explainOnce("the transaction could not commit (" + Failures.summary(refusal)
                        + "). With @Transactional, set noRollbackFor = ApplyItemException.class to avoid this");
            }
        }

        /** The items that {@code thrown} names. If it names them wrongly, that becomes the failure. */
        private @Nullable NamedItems namedBy(Throwable thrown) {
            Rule rule = judge.ruleFor(thrown, call.messages().size());
            if (!(rule.matched() instanceof ApplyItemException exception)
                    || thrown instanceof NamedItems.InvalidItemsException) {
                return null;
            }
            try {
                return NamedItems.resolve(exception, call.messages(), rearranged);
            } catch (NamedItems.InvalidItemsException e) {
                if (explained.add(String.valueOf(e.getMessage()))
                        || call.messages().size() == 1) {
                    log.error(context.subject() + " has a programming error, so nothing is acknowledged. "
                            + e.getMessage()
                            + Failures.lines(Arrays.copyOf(e.getStackTrace(), Math.min(5, e.getStackTrace().length))));
                }
                failure = e;
                return null;
            }
        }

        /** Judges a failure after its transaction has ended, so that probing the store takes no second connection. */
        void judge(Throwable thrown) {
            if (connectionLost) {
                call.messages().forEach(message -> message.verdict = null);
                if (!(thrown instanceof HandlerTimeoutException)) {
                    judge.ruleFor(thrown, call.messages().size());
                    judge.connectionLost(batch, call, thrown);
                    return;
                }
            } else if (judged) {
                return;
            }
            NamedItems named = namedBy(thrown);
            if (named != null) {
                judge.named(batch, named);
            } else {
                Throwable opaque = requireNonNull(failure);
                judge.opaque(
                        batch,
                        call,
                        opaque,
                        judge.ruleFor(opaque, call.messages().size()));
            }
        }

        private void explainOnce(String why) {
            if (explained.add(why)) {
                log.warn(context.subject() + " acknowledged items, but they are rolled back and run again because "
                        + why);
            }
        }
    }
}
