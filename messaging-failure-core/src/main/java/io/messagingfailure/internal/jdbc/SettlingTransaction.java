package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Output;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;

/**
 * A transaction that ends with a settlement, and finds out whose doing it was if it cannot commit.
 */
record SettlingTransaction(BoundTransaction transaction, SettlementWriter writer, FenceWriter fence, CommitCheck check)
        implements Transaction {

    private static final String STORE = "store the outcome of a batch";

    @Override
    public Commit commit(Settlement settlement) {
        try {
            Commit refusal = finishApplicationWork();
            if (refusal != null) {
                return refusal;
            }
            return takesOneTrip(settlement) ? writeAndCommit(settlement) : writeThenCommit(settlement);
        } finally {
            transaction.rollback();
        }
    }

    /** Returns null if the store's statements may follow. */
    private @Nullable Commit finishApplicationWork() {
        requireConnection();
        try {
            transaction.finishApplicationWork();
            return null;
        } catch (Throwable e) {
            return refused(e);
        }
    }

    private boolean takesOneTrip(Settlement settlement) {
        return transaction.mayCommitByStatement()
                && fence.canCommit(settlement)
                && AfterCallbacks.pendingOutputs().isEmpty();
    }

    private Commit writeAndCommit(Settlement settlement) {
        try {
            transaction.connect();
            transaction.writeSends();
        } catch (RuntimeException e) {
            return outcomeOrTrouble(e);
        }
        try {
            if (!fence.writeAndCommit(settlement, bulk -> writer.writeRest(settlement, bulk))) {
                return Commit.FENCED;
            }
        } catch (RuntimeException e) {
            Commit known = outcomeOfWriting(e);
            return known != null ? known : outcomeOfEither(e, settlement);
        }
        transaction.endCommitted();
        return Commit.DONE;
    }

    private Commit writeThenCommit(Settlement settlement) {
        try {
            transaction.requireIntact();
            transaction.writeSends();
            if (!writer.write(settlement)) {
                return Commit.FENCED;
            }
        } catch (RuntimeException e) {
            return outcomeOrTrouble(e);
        }
        return commitWritten(settlement);
    }

    private Commit outcomeOrTrouble(RuntimeException failure) {
        Commit known = outcomeOfWriting(failure);
        if (known == null) {
            throw SqlErrors.explain(STORE, failure);
        }
        return known;
    }

    /** Returns null unless the store's statements failed for a conflict, or for what the handler did before them. */
    private @Nullable Commit outcomeOfWriting(RuntimeException failure) {
        if (failure instanceof UnexpectedRollbackException || failure instanceof TransactionTimedOutException) {
            return refused(failure);
        }
        if (SqlErrors.isConflict(failure)) {
            return Commit.FENCED;
        }
        if (SqlErrors.isAfterEarlierError(failure) && !SqlErrors.isMixedUp(failure)) {
            SQLException refusal = requireNonNull(SqlErrors.find(failure));
            return refused(new UnexpectedRollbackException(
                    "A statement failed and its exception was caught, but PostgreSQL cannot go on with the"
                            + " transaction after that.",
                    Objects.requireNonNullElse(refusal.getCause(), refusal)));
        }
        return null;
    }

    /** The failure is of the store's statements or of the commit behind them, and the driver does not say of which. */
    private Commit outcomeOfEither(RuntimeException failure, Settlement settlement) {
        transaction.rollback();
        Commit outcome = SqlErrors.isUnavailable(failure)
                ? outcomeAfter(failure, settlement)
                : new Commit.Refused(failure, false);
        if (!(outcome instanceof Commit.Refused)) {
            return outcome;
        }
        // The watchdog breaks the connection of a commit that hangs in the handler's deferred triggers.
        if (SqlErrors.isCircumstantial(failure) && !transaction.lease().isAborted()) {
            throw SqlErrors.explain(STORE, failure);
        }
        return SqlErrors.attempt(STORE, () -> check.rehearse(settlement)) ? outcome : Commit.FENCED;
    }

    /** Asks the connection and not the exception, which may come from another database that the handler uses. */
    private Commit refused(Throwable cause) {
        boolean lost = transaction.hasLostConnection() || transaction.refusesWrites();
        requireConnection();
        return new Commit.Refused(cause, lost);
    }

    private Commit commitWritten(Settlement settlement) {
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
            return outcomeAfter(e, settlement);
        }
    }

    private Commit outcomeAfter(Throwable failure, Settlement settlement) {
        CommitCheck.Finding finding;
        try {
            finding = check.find(settlement);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
            return new Commit.Unknown(failure);
        }
        if (finding != CommitCheck.Finding.ROLLED_BACK) {
            return finding == CommitCheck.Finding.COMMITTED ? Commit.DONE : new Commit.Unknown(failure);
        }
        if (SqlErrors.isMixedUp(failure) || SqlErrors.isReadOnly(failure)) {
            throw SqlErrors.explain("commit", failure);
        }
        return new Commit.Refused(failure, SqlErrors.isUnavailable(failure));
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

    @Override
    public void reportWaits(Waiting waiting) {
        transaction.lease().report(waiting);
    }

    @Override
    public void requireConnection() {
        transaction.lease().requireAvailable();
    }
}
