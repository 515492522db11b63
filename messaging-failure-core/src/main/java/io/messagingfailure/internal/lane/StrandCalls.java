package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.call.Flights;
import io.messagingfailure.internal.call.Outcome;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.settle.Receipt;
import io.messagingfailure.internal.settle.Settler;
import java.io.Serial;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts the next call of a strand on a worker, and acts on its outcome. */
record StrandCalls(
        Planning planning,
        Calling calling,
        Bypasses bypasses,
        QuarantineGate gate,
        Flights flights,
        Strands strands,
        FailedStrands failed) {

    /** Ends a call before it enters the handler. */
    private static final class CalledOffException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1L;

        CalledOffException() {
            super(null, null, false, false);
        }
    }

    /** Needs a reserved worker. If it throws, the strand still has its turn. */
    void advance(Strand strand) {
        Batch batch = strand.batch;
        Judgement left = planning.decoding().unfinished().take(batch);
        if (left != null) {
            actOn(batch, calling.apply(batch, left));
            return;
        }
        if (batch.open().stream().anyMatch(settler().quarantine()::runsAlone)
                && !(strands.isOldest(strand)
                        && gate.tryEnter(
                                strand, context().now(), context().settings().timeout()))) {
            batch.apply(new Judgement.Repeat(Map.of(), context().now() + Pipeline.GATE_WAIT_MILLIS));
            strands.taken(strand);
            strands.resume(strand, context().now());
            return;
        }
        try {
            refreshIds(strand);
            settler().overtaking().lookUp(batch.open());
            actOn(batch, planning.plan(batch, plan -> {
                follow(strand, plan);
                return null;
            }));
        } finally {
            if (!strand.isInCall) {
                gate.leave(strand);
            }
        }
    }

    private void refreshIds(Strand strand) {
        if (strand.idsAreStale) {
            Set<MessageId> ids = new HashSet<>();
            strand.batch.open().forEach(message -> message.addIdsTo(ids));
            strand.batch.seen(ids.isEmpty() ? ids : context().store().seen(ids));
            strand.idsAreStale = false;
        }
    }

    private void follow(Strand strand, Plan plan) {
        Batch batch = strand.batch;
        if (plan.messages().isEmpty()) {
            strands.taken(strand);
            failed.add(strand, context().now());
            return;
        }
        // The call's transaction settles no failure, and poison must be stored before a later message of its key.
        Cut certain = Cut.where(batch, (message, verdict) -> Verdict.isCertain(verdict));
        if (!certain.settled().isEmpty()) {
            settler().settle(batch, certain);
        }
        start(strand, plan, planning.strikes().store(batch, plan.messages()));
    }

    private void start(Strand strand, Plan plan, List<Message> struck) {
        Batch batch = strand.batch;
        Receipt receipt = new Receipt(settler(), batch.open());
        Calling.Drafting<Receipt.Draft> drafting = (handled, named) ->
                plan.breaksKeyOrder(handled, Map.of(), false) ? null : receipt.draft(Cut.handled(batch, plan, handled));
        Call call = calling.callOf(batch, plan, () -> {
            if (strand.isCalledOff) {
                throw new CalledOffException();
            }
        });
        strand.isCalledOff = false;
        strands.taken(strand);
        strand.isInCall = true;
        flights.start(
                caller -> {
                    Outcome<Calling.Proposal<Receipt.Draft>> outcome = caller.call(
                            call,
                            thrown -> calling.propose(batch, plan, thrown, drafting),
                            timeout -> land(strand, struck, () -> abandoned(strand, plan, timeout)));
                    return () -> {
                        countIfLost(strand, outcome);
                        land(strand, struck, () -> ended(strand, plan, outcome));
                    };
                },
                trouble -> land(strand, struck, () -> troubled(strand, plan, trouble)));
    }

    /** A call may commit between the loss of its partition and the next claim. */
    private void countIfLost(Strand strand, Outcome<Calling.Proposal<Receipt.Draft>> outcome) {
        if (strand.isLost
                && outcome instanceof Outcome.Submitted<Calling.Proposal<Receipt.Draft>> submitted
                && submitted.commit() instanceof Commit.Done) {
            settler()
                    .counts()
                    .report(requireNonNull(submitted.proposal().draft()).cut().settled());
        }
    }

    private void land(Strand strand, List<Message> struck, Supplier<Judgement.@Nullable Bypass> step) {
        strand.isInCall = false;
        gate.leave(strand);
        if (strand.isLost) {
            strands.close(strand);
            return;
        }
        Batch batch = strand.batch;
        boolean goesOn = true;
        try {
            Judgement.Bypass bypass = step.get();
            planning.strikes().takeBack(batch, struck);
            actOn(batch, bypass);
            goesOn = batch.open().stream().anyMatch(Message::isUndecided);
        } finally {
            if (goesOn) {
                strands.resume(strand, context().now());
            }
        }
        if (batch.open().isEmpty()) {
            strands.close(strand);
        } else if (!goesOn) {
            failed.add(strand, context().now());
        }
    }

    private Judgement.@Nullable Bypass ended(
            Strand strand, Plan plan, Outcome<Calling.Proposal<Receipt.Draft>> outcome) {
        if (!(outcome instanceof Outcome.Submitted<Calling.Proposal<Receipt.Draft>> submitted)) {
            return calling.failed(strand.batch, plan, outcome);
        }
        if (submitted.commit() instanceof Commit.Fenced) {
            // Mostly another lane had the same id, or the database found a conflict. Other calls need not suffer.
            verify(strand);
            strand.idsAreStale = true;
            bypasses.backoff().lost(new LostException("was fenced and has rolled back", List.of()));
        } else {
            Settler.requireDone(submitted.commit(), List.of(strand.partition));
            calling.apply(strand.batch, submitted.proposal().judgement());
            failed.settleWith(strand.batch, requireNonNull(submitted.proposal().draft()));
            bypasses.backoff().advanced(true);
        }
        return null;
    }

    private Judgement.@Nullable Bypass abandoned(Strand strand, Plan plan, Throwable timeout) {
        // It may have hung after its commit.
        verify(strand);
        return calling.apply(strand.batch, calling.abandoned(strand.batch, plan, timeout));
    }

    /** If the store works for the lane, as when the call only waited in vain for the pool, the other calls go on. */
    private Judgement.@Nullable Bypass troubled(Strand strand, Plan plan, Throwable trouble) {
        if (trouble instanceof CalledOffException) {
            return null;
        }
        if (!(trouble instanceof StoreException failure)) {
            throw new IllegalStateException("A worker failed outside the handler", trouble);
        }
        if (context().now() >= bypasses.backoff().storeUntil()
                && !planning.stopping().getAsBoolean()) {
            verify(strand);
            bypasses.backoff().storeFailed(failure, plan.messages().size());
        }
        return null;
    }

    /** Throws {@link LostException} unless the lane still owns its partitions, and the strand's rows are there. */
    private void verify(Strand strand) {
        settler().storePositions();
        List<RowId> rows = strand.batch.open().stream()
                .flatMap(message -> message.members().stream())
                .map(member -> member.row.id())
                .toList();
        if (context().store().load(rows).size() != rows.size()) {
            throw new LostException("finds that a call has committed after all", List.of(strand.partition));
        }
    }

    private void actOn(Batch batch, Judgement.@Nullable Bypass bypass) {
        if (bypass != null && !planning.stopping().getAsBoolean()) {
            bypasses.met(batch, bypass);
        }
    }

    private LaneContext context() {
        return planning.context();
    }

    private Settler settler() {
        return planning.settler();
    }
}
