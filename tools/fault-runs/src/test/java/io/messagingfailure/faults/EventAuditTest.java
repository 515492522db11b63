package io.messagingfailure.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventAuditTest {

    private final Workload workload = Workload.healthy(4, 1);
    private final EventAudit events = new EventAudit(workload);
    private final Audit audit = new Audit(workload);

    private List<Audit.Violation> violations() {
        events.finish(audit);
        return audit.finish().keySet().stream()
                .filter(each -> each.name().startsWith("EVENT"))
                .toList();
    }

    @Test
    void repeatsAndTheEventsOfLostCommitsPass() {
        events.lostCommits(0, 1);
        events.committed(0, 9_000);
        events.committed(1, 9_000);
        events.published(0, 1_000, "lost 0", audit);
        events.published(1, 1_000, "lost 1", audit);
        events.published(0, 9_000, "a", audit);
        events.published(1, 9_000, "b", audit);
        events.published(0, 9_000, "a", audit);

        assertThat(violations()).isEmpty();
    }

    @Test
    void eachBreachIsFound() {
        IntStream.range(0, 3).forEach(id -> events.committed(id, 1));
        events.published(1, 1, "b", audit);
        events.published(0, 1, "a", audit);
        events.published(0, 1, "changed", audit);
        events.published(3, 1, "d", audit);

        assertThat(violations())
                .map(Enum::name)
                .containsExactly(
                        "EVENT_MISSING", "EVENT_OF_ROLLED_BACK_WORK", "EVENT_OUT_OF_KEY_ORDER", "EVENT_ID_CHANGED");
    }
}
