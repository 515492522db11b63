package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** What a batch's last step came to, whose thread was abandoned. The thread that takes over applies it. */
final class Unfinished {

    private final Map<Batch, Judgement> judgements = new WeakHashMap<>();

    void accept(Batch batch, Judgement judgement) {
        judgements.put(batch, judgement);
    }

    @Nullable
    Judgement take(Batch batch) {
        return judgements.remove(batch);
    }
}
