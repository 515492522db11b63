package io.messagingfailure.rules;

import java.time.Duration;
import java.util.List;

/** A pure function from the retries so far to what comes next. */
sealed interface Plan {

    Decision decide(Retries retries);

    String describe();

    record Always(Decision decision, String describe) implements Plan {

        @Override
        public Decision decide(Retries retries) {
            return decision;
        }
    }

    record Steps(List<Duration> inPlace, List<Duration> scheduled, Decision end) implements Plan {

        @Override
        public Decision decide(Retries retries) {
            if (retries.scheduled() == 0 && retries.inPlace() < inPlace.size()) {
                return new Decision.Retry(inPlace.get(retries.inPlace()));
            }
            return retries.scheduled() < scheduled.size()
                    ? new Decision.ScheduleRetry(scheduled.get(retries.scheduled()))
                    : end;
        }

        @Override
        public String describe() {
            return (inPlace.isEmpty() ? "" : "retry after " + inPlace + ", then ")
                    + (scheduled.isEmpty() ? "" : "schedule retries after " + scheduled + ", then ")
                    + (end instanceof Decision.Discard ? "discard" : "dead-letter");
        }
    }

    record Counted(RetryDefaults defaults) implements Plan {

        @Override
        public Decision decide(Retries retries) {
            return retries.scheduled() < defaults.maxRetries()
                    ? new Decision.ScheduleRetry(defaults.backoff().delay(retries.scheduled()))
                    : Decision.DEAD_LETTER;
        }

        @Override
        public String describe() {
            return "schedule " + defaults.maxRetries() + " retries, then dead-letter";
        }
    }

    /** Its clock is the sum of the delays spent, so it stands still whenever no retry is spent. */
    record Timed(RetryDefaults defaults) implements Plan {

        @Override
        public Decision decide(Retries retries) {
            int spent = retries.underTransientRule();
            Duration counted = retries.transientWait();
            double waited = counted != null
                    ? (double) counted.toMillis()
                    : defaults.backoff().totalMillis(spent);
            return waited < defaults.transientRetryFor().toMillis()
                    ? new Decision.ScheduleRetry(defaults.backoff().delay(spent))
                    : Decision.DEAD_LETTER;
        }

        @Override
        public String describe() {
            return "schedule retries for " + defaults.transientRetryFor() + ", then dead-letter";
        }
    }
}
