package io.messagingfailure.internal.call;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.RearrangedException;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes calls of the handler: inside the hook, in a transaction, and under the timeout. */
public record Caller(LaneContext context, Watchdog watchdog) {

    /**
     * Makes one call.
     *
     * @param propose is given what the handler threw, or null. It must not use the store or change anything.
     * @param ifAbandoned is given the timeout, in place of an outcome, on the thread that takes over from this one
     * @throws StoreException if the store's own statements fail
     */
    public <P extends Call.Proposal> Outcome<P> call(
            Call call, Function<Call.@Nullable Thrown, P> propose, Consumer<Throwable> ifAbandoned) {
        LaneListener.CallScope scope = context.listener().calling(call.items().size(), call.origins());
        Run<P> run = new Run<>(call, propose, watchdog.watch(null, ifAbandoned));
        try (run.rollbackCause) {
            return run.inHook();
        } finally {
            scope.end(run.failure);
        }
    }

    private final class Run<P extends Call.Proposal> {

        private final Call call;
        private final Function<Call.@Nullable Thrown, P> propose;
        private final Watchdog.Watch watch;
        private final RollbackCause rollbackCause = RollbackCause.ofThisThread();
        private boolean ran;
        private @Nullable Throwable failure;
        private @Nullable Outcome<P> outcome;

        /** The lane's own trouble, which passes the hook by so that the hook cannot swallow it. */
        private @Nullable Throwable trouble;

        Run(Call call, Function<Call.@Nullable Thrown, P> propose, Watchdog.Watch watch) {
            this.call = call;
            this.propose = propose;
            this.watch = watch;
        }

        Outcome<P> inHook() {
            try {
                context.hook()
                        .around(
                                context.settings().handler(),
                                call.items().get(0).group(),
                                () -> context.handler().around(call.items(), this::once));
                if (!ran) {
                    failure = new IllegalStateException("A TransactionHook returned without running the transaction");
                }
            } catch (Throwable e) {
                if (ran) {
                    context.error("had a TransactionHook throw after the transaction, which changes nothing: "
                            + Failures.summaryWithFrames(e));
                } else {
                    failure = e;
                }
            }
            watch.stop(null);
            if (trouble instanceof Error error) {
                throw error;
            } else if (trouble instanceof RuntimeException exception) {
                throw exception;
            }
            return outcome != null ? outcome : new Outcome.Failed<>(requireNonNull(failure));
        }

        /** Returns what the call failed with, or null. */
        private @Nullable Throwable once() {
            if (ran) {
                throw new IllegalStateException("A TransactionHook ran the transaction twice");
            }
            ran = true;
            Transaction transaction = null;
            try {
                watch.stop(null);
                transaction =
                        context.settings().transactional() ? context.store().begin() : null;
                if (transaction != null) {
                    transaction.reportWaits(watch);
                }
                outcome = transact(transaction);
            } catch (RuntimeException | Error e) {
                trouble = e;
                if (transaction != null) {
                    transaction.rollback();
                }
            }
            return trouble != null ? trouble : failure;
        }

        private Outcome<P> transact(@Nullable Transaction transaction) {
            Call.Thrown thrown = invoke(transaction);
            failure = thrown == null ? null : thrown.cause();
            rollbackCause.explain(failure);
            if (transaction != null) {
                transaction.requireConnection();
            }
            P proposal = propose.apply(thrown);
            Settlement settlement = proposal.settlement();
            if (transaction == null && thrown == null && settlement == null) {
                return new Outcome.Returned<>();
            }
            // Flushing and committing can hang too.
            watch.start(transaction == null ? null : transaction::abort);
            if (transaction == null) {
                // Only the store is left, which may wait for a connection and has its own limits.
                watch.waitBegins();
            }
            Commit commit = settlement == null
                    ? null
                    : transaction != null
                            ? transaction.commit(settlement)
                            : context.store().settle(settlement);
            if (commit != null && !(commit instanceof Commit.Refused)) {
                return new Outcome.Submitted<>(proposal, commit);
            }
            Commit.Refused refused = (Commit.Refused) commit;
            Throwable refusal = refused == null ? null : refused.cause();
            rollbackCause.explain(refusal);
            Throwable cause = requireNonNull(thrown == null ? refusal : thrown.cause());
            failure = cause;
            if ((transaction == null || transaction.rollback()) && (refused == null || !refused.connectionLost())) {
                return thrown == null
                        ? new Outcome.Failed<>(cause)
                        : new Outcome.RolledBack<>(proposal, cause, refusal);
            }
            if (transaction != null) {
                transaction.requireConnection();
            }
            // The watchdog breaks the connection of a call that is out of time.
            cause = Objects.requireNonNullElse(watch.stop(cause), cause);
            failure = cause;
            return cause instanceof HandlerTimeoutException
                    ? new Outcome.Failed<>(cause)
                    : new Outcome.ConnectionLost<>(cause);
        }

        private Call.@Nullable Thrown invoke(@Nullable Transaction transaction) {
            call.onHandlerStart().run();
            Call.Thrown thrown = null;
            watch.start(transaction == null ? null : transaction::abort);
            try {
                context.handler().handle(call.items());
            } catch (RearrangedException e) {
                thrown = new Call.Thrown(requireNonNull(e.getCause()), e.places(), e.replaced());
            } catch (Throwable e) {
                thrown = new Call.Thrown(e);
            }
            Throwable timeout = watch.stop(thrown == null ? null : thrown.cause());
            return timeout != null ? new Call.Thrown(timeout) : thrown;
        }
    }
}
