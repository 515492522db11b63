package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.call.Outcome;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.settle.Settler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The step that makes one call, has it judged, and settles what it handled in its own transaction. */
final class Calling {

    /** What a call means for its batch, and what is to commit with it. */
    private record Proposal(Judgement judgement, Settler.@Nullable Draft draft) implements Call.Proposal {

        @Override
        public @Nullable Settlement settlement() {
            return draft == null ? null : draft.settlement();
        }
    }

    private final LaneContext context;
    private final Caller caller;
    private final Judge judge;
    private final Settler settler;
    private final Vigil vigil;
    private final BooleanSupplier stopping;
    private final BiConsumer<Batch, Judgement> ifAbandoned;
    private final Set<String> explained = new HashSet<>();

    Calling(
            Caller caller,
            Judge judge,
            Settler settler,
            Vigil vigil,
            BooleanSupplier stopping,
            BiConsumer<Batch, Judgement> ifAbandoned) {
        this.ifAbandoned = ifAbandoned;
        this.context = caller.context();
        this.caller = caller;
        this.judge = judge;
        this.vigil = vigil;
        this.settler = settler;
        this.stopping = stopping;
    }

    Judgement.@Nullable Bypass call(Batch batch, Plan plan, Runnable onHandlerStart) {
        List<Message> messages = plan.messages();
        List<Decoded.Item> items = batch.lendItems(messages);
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            context.handler().delivering(items.get(i), message.attempt(), message.row.deadLetterId());
        }
        Outcome<Proposal> outcome = caller.call(
                new Call(items, origins(messages), onHandlerStart), thrown -> propose(batch, plan, thrown), timeout -> {
                    vigil.failed(timeout);
                    ifAbandoned.accept(batch, judge.abandoned(batch, messages, timeout));
                });
        if (outcome instanceof Outcome.Submitted<Proposal> submitted) {
            apply(batch, submitted.proposal().judgement());
            settler.submitted(batch, requireNonNull(submitted.proposal().draft()), submitted.commit());
            return null;
        }
        // Shutdown breaks what handlers depend on, so a failure during it says nothing about the message.
        return stopping.getAsBoolean() ? null : apply(batch, judgeFailure(batch, messages, outcome));
    }

    /** A handler of single messages continues the producer's trace. A replay may come weeks later, so it only links. */
    private Origins origins(List<Message> messages) {
        if (context.settings().callSize() == 1 && !messages.get(0).isReplay()) {
            return new Origins(messages.get(0).row.envelope(), List.of());
        }
        List<Envelope> repeated = new ArrayList<>();
        for (Message message : messages) {
            if (message.isReplay() || message.row.attempts().failed()) {
                repeated.add(message.row.envelope());
            }
        }
        return new Origins(null, repeated);
    }

    private Judgement judgeFailure(Batch batch, List<Message> messages, Outcome<Proposal> outcome) {
        if (outcome instanceof Outcome.Failed<Proposal> failed) {
            vigil.failed(failed.cause());
            return judge.failed(batch, messages, new Call.Thrown(failed.cause()));
        } else if (outcome instanceof Outcome.ConnectionLost<Proposal> lost) {
            vigil.failed(lost.cause());
            return judge.connectionLost(batch, messages, lost.cause());
        }
        Outcome.RolledBack<Proposal> rolledBack = (Outcome.RolledBack<Proposal>) outcome;
        vigil.failed(rolledBack.cause());
        if (rolledBack.refusal() != null) {
            explainOnce("the transaction could not commit (" + Failures.summary(rolledBack.refusal())
                    + "). With @Transactional, set noRollbackFor = ApplyItemException.class to avoid this");
        }
        return rolledBack.proposal().judgement();
    }

    /** A call that returned commits. One that threw does only for the items that it acknowledged. */
    private Proposal propose(Batch batch, Plan plan, Call.@Nullable Thrown thrown) {
        List<Message> messages = plan.messages();
        if (thrown == null) {
            Cut cut = Cut.after(batch, plan, messages, Map.of());
            return new Proposal(new Judgement.Handled(messages.size()), settler.draft(batch, cut));
        }
        Judgement judgement = judge.failed(batch, messages, thrown);
        if (!(judgement instanceof Judgement.Named named)
                || named.acknowledged().isEmpty()
                || stopping.getAsBoolean()) {
            return new Proposal(judgement, null);
        } else if (thrown.replaced()) {
            explainOnce("advice passed the method another list than the batch, so it is unknown what is done");
        } else if (named.unclear() && context.settings().transactional()) {
            explainOnce(
                    "\"the others\" include a later message of a failed key, which the handler may have skipped."
                            + " To avoid this, list what is done in fail(failures, acknowledged) or deadLetter(poison, acknowledged)");
        } else if (plan.breaksKeyOrder(named, context.settings().holdKey())) {
            explainOnce("an acknowledged item would overtake an unfinished one with the same key");
        } else {
            Cut cut = Cut.after(batch, plan, named.acknowledged(), named.verdicts());
            return new Proposal(named, settler.draft(batch, cut));
        }
        return new Proposal(named, null);
    }

    /** The transaction is over by now, so probing the store takes no second connection. */
    Judgement.@Nullable Bypass apply(Batch batch, Judgement judgement) {
        if (judgement instanceof Judgement.UnlessStoreIsDown doubt) {
            if (!context.store().isReachable()) {
                throw new StoreException("The database cannot be reached", doubt.failure());
            }
            return apply(batch, doubt.otherwise());
        }
        batch.apply(judgement);
        if ((judgement instanceof Judgement.Named named ? named.repeat() : judgement) instanceof Judgement.Repeat repeat
                && !repeat.rules().isEmpty()) {
            context.listener()
                    .counted(LaneListener.Count.RETRIED, repeat.rules().size());
        }
        return judgement instanceof Judgement.Bypass bypass ? bypass : null;
    }

    private void explainOnce(String why) {
        if (explained.add(why)) {
            context.warn("acknowledged items, but they are rolled back and run again because " + why);
        }
    }
}
