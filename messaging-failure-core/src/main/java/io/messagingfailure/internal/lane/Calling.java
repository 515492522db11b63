package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.call.Outcome;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What stands on both sides of a call: its input, and the judgement of how it ended. */
final class Calling {

    /** What a call means for its batch, and what is to commit with it. */
    record Proposal<D extends Call.Proposal>(
            Judgement judgement, @Nullable D draft) implements Call.Proposal {

        @Override
        public @Nullable Settlement settlement() {
            return draft == null ? null : draft.settlement();
        }
    }

    /** Works out what commits with a call. */
    @FunctionalInterface
    interface Drafting<D extends Call.Proposal> {

        /**
         * Returns null if one of the handled messages would overtake an unfinished one of its key.
         *
         * @param named the verdicts on the messages that the call named as failed
         */
        @Nullable
        D draft(List<Message> handled, Map<Message, Verdict> named);
    }

    private final LaneContext context;
    private final Judge judge;
    private final Vigil vigil;
    private final BooleanSupplier stopping;
    private final Set<String> explained = ConcurrentHashMap.newKeySet();

    Calling(LaneContext context, Judge judge, Vigil vigil, BooleanSupplier stopping) {
        this.context = context;
        this.judge = judge;
        this.vigil = vigil;
        this.stopping = stopping;
    }

    Call callOf(Batch batch, Plan plan, Runnable onHandlerStart) {
        List<Message> messages = plan.messages();
        List<Decoded.Item> items = batch.lendItems(messages);
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            context.handler().delivering(items.get(i), message.attempt(), message.row.deadLetterId());
        }
        return new Call(items, origins(messages), onHandlerStart);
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

    /**
     * A call that returned commits. One that threw does only for the items that it acknowledged. This runs on the
     * call's thread, while the lane leaves the batch alone.
     */
    <D extends Call.Proposal> Proposal<D> propose(
            Batch batch, Plan plan, Call.@Nullable Thrown thrown, Drafting<D> drafting) {
        List<Message> messages = plan.messages();
        if (thrown == null) {
            return new Proposal<>(new Judgement.Handled(messages.size()), drafting.draft(messages, Map.of()));
        }
        Judgement judgement = judge.failed(batch, messages, thrown);
        D draft = null;
        if (!(judgement instanceof Judgement.Named named)
                || named.acknowledged().isEmpty()
                || stopping.getAsBoolean()) {
            return new Proposal<>(judgement, draft);
        } else if (thrown.replaced()) {
            explainOnce("advice passed the method another list than the batch, so it is unknown what is done");
        } else if (named.unclear() && context.settings().transactional()) {
            explainOnce(
                    "\"the others\" include a later message of a failed key, which the handler may have skipped."
                            + " To avoid this, list what is done in fail(failures, acknowledged) or deadLetter(poison, acknowledged)");
        } else {
            draft = drafting.draft(named.acknowledged(), named.verdicts());
            if (draft == null) {
                explainOnce("an acknowledged item would overtake an unfinished one with the same key");
            }
        }
        return new Proposal<>(judgement, draft);
    }

    /** Judges a call whose thread was abandoned. */
    Judgement abandoned(Batch batch, Plan plan, Throwable timeout) {
        vigil.failed(timeout);
        return judge.abandoned(batch, plan.messages(), timeout);
    }

    /** Acts on a call that committed nothing. */
    <D extends Call.Proposal> Judgement.@Nullable Bypass failed(Batch batch, Plan plan, Outcome<Proposal<D>> outcome) {
        // Shutdown breaks what handlers depend on, so a failure during it says nothing about the message.
        return stopping.getAsBoolean() ? null : apply(batch, judgeFailure(batch, plan.messages(), outcome));
    }

    private <D extends Call.Proposal> Judgement judgeFailure(
            Batch batch, List<Message> messages, Outcome<Proposal<D>> outcome) {
        if (outcome instanceof Outcome.Failed<Proposal<D>> failed) {
            vigil.failed(failed.cause());
            return judge.failed(batch, messages, new Call.Thrown(failed.cause()));
        } else if (outcome instanceof Outcome.ConnectionLost<Proposal<D>> lost) {
            vigil.failed(lost.cause());
            return judge.connectionLost(batch, messages, lost.cause());
        }
        Outcome.RolledBack<Proposal<D>> rolledBack = (Outcome.RolledBack<Proposal<D>>) outcome;
        vigil.failed(rolledBack.cause());
        if (rolledBack.refusal() != null) {
            explainOnce("the transaction could not commit (" + Failures.summary(rolledBack.refusal())
                    + "). With @Transactional, set noRollbackFor = ApplyItemException.class to avoid this");
        }
        return rolledBack.proposal().judgement();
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
