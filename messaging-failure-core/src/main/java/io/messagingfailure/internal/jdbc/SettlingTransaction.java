package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Output;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;

/**
 * A transaction that ends with a settlement, and finds out whose doing it was if it cannot commit.
 *
 * @param writer applies a settlement, and returns false if it is fenced
 */
record SettlingTransaction(BoundTransaction transaction, Predicate<Settlement> writer, PositionTable positions)
        implements Transaction {

    @Override
    public Commit commit(Settlement settlement) {
        try {
            Commit early = write(settlement);
            return early != null ? early : commitWritten(settlement.positions());
        } finally {
            transaction.rollback();
        }
    }

    /** Returns null if the transaction is ready to commit. */
    private @Nullable Commit write(Settlement settlement) {
        try {
            transaction.finishApplicationWork();
        } catch (Throwable e) {
            return refused(e);
        }
        try {
            transaction.requireIntact();
            return writer.test(settlement) ? null : Commit.FENCED;
        } catch (UnexpectedRollbackException | TransactionTimedOutException e) {
            return refused(e);
        } catch (RuntimeException e) {
            if (SqlErrors.isConflict(e)) {
                return Commit.FENCED;
            }
            if (SqlErrors.isAfterEarlierError(e) && !SqlErrors.isMixedUp(e)) {
                SQLException refusal = requireNonNull(SqlErrors.find(e));
                return refused(new UnexpectedRollbackException(
                        "A statement failed and its exception was caught, but PostgreSQL cannot go on with the"
                                + " transaction after that.",
                        Objects.requireNonNullElse(refusal.getCause(), refusal)));
            }
            throw SqlErrors.explain("store the outcome of a batch", e);
        }
    }

    /** Asks the connection and not the exception, which may come from another database that the handler uses. */
    private Commit refused(Throwable cause) {
        return new Commit.Refused(cause, !transaction.isConnected() || transaction.refusesWrites());
    }

    private Commit commitWritten(List<Position> written) {
        try {
            List<Output> outputs = AfterCallbacks.pendingOutputs();
            if (!outputs.isEmpty()) {
                // An output cannot be taken back, so it must not commit for work that the database is going to refuse.
                transaction.checkDeferredConstraints();
                outputs.forEach(Output::commit);
            }
        } catch (Throwable e) {
            return refused(e);
        }
        try {
            transaction.commit();
            return Commit.DONE;
        } catch (Throwable e) {
            return outcomeAfter(e, written);
        }
    }

    private Commit outcomeAfter(Throwable failure, List<Position> written) {
        List<Position> stored;
        try {
            stored = positions.readSettled(written);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
            return new Commit.Unknown(failure);
        }
        if (isBehind(stored, written, 0)) {
            return Commit.DONE;
        }
        if (!isBehind(stored, written, 1)) {
            return new Commit.Unknown(failure);
        }
        if (SqlErrors.isMixedUp(failure) || SqlErrors.isReadOnly(failure)) {
            throw SqlErrors.explain("commit", failure);
        }
        return new Commit.Refused(failure, SqlErrors.isUnavailable(failure));
    }

    private static boolean isBehind(List<Position> stored, List<Position> written, int versions) {
        return stored.size() == written.size()
                && IntStream.range(0, stored.size())
                        .allMatch(i -> Objects.equals(
                                        stored.get(i).owner(), written.get(i).owner())
                                && stored.get(i).version() == written.get(i).version() - versions);
    }

    /** A read-only connection counts as broken, so that nothing that the handler made of it blames a message. */
    @Override
    public boolean rollback() {
        boolean readOnly = transaction.refusesWrites();
        return transaction.rollback() && !readOnly;
    }

    @Override
    public void abort() {
        transaction.abort();
    }
}
