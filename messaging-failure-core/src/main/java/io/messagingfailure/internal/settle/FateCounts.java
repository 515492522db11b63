package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.port.FateListener;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener.Count;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Tells the listener and the breaker what has been committed. */
public record FateCounts(LaneContext context, FailureRatioBreaker breaker) {

    public void report(List<Verdict.On> verdicts) {
        Map<Count, int[]> counts = new EnumMap<>(Count.class);
        int handled = 0;
        int failed = 0;
        for (Verdict.On on : verdicts) {
            Verdict verdict = on.verdict();
            // The breaker counts each live message once.
            if (!on.message().isReplay() && on.message().row.attempts().failures() == 0) {
                handled += Verdict.HANDLED.equals(verdict) ? 1 : 0;
                failed += verdict instanceof Verdict.Retry || verdict instanceof Verdict.Condemned ? 1 : 0;
            }
            Count count = verdict instanceof Verdict.Done done
                    ? done.count()
                    : verdict instanceof Verdict.Retry
                            ? Count.RETRIED
                            : Verdict.OVERTAKEN.equals(verdict) ? Count.OVERTAKEN : null;
            if (count != null) {
                counts.computeIfAbsent(count, absent -> new int[1])[0] +=
                        on.message().size();
                if (context.listener() instanceof FateListener listener) {
                    on.message().members().forEach(member -> listener.counted(count, member.row.envelope()));
                }
            }
        }
        breaker.record(context.now(), handled, failed);
        counts.forEach((count, messages) -> context.listener().counted(count, messages[0]));
    }
}
