package io.messagingfailure.rules;

import io.messagingfailure.ApplyItemException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * The search for the rule of one failure in one handler.
 *
 * @param scopes the handler's rules, if it has any, and then the global ones
 * @param chain the failure and its causes
 */
record Match(List<Scope> scopes, RetryDefaults defaults, List<Throwable> chain) {

    private static final Plan NAMED_ITEMS = new Plan.Always(Decision.DEAD_LETTER, "settle the items that it names");

    Rule find() {
        List<Throwable> withItemCauses = Causes.withItemCauses(chain);
        for (Scope scope : scopes) {
            Rule rule = scope.bypass(this, withItemCauses);
            if (rule != null) {
                return rule;
            }
        }
        for (Throwable link : chain) {
            if (link instanceof ApplyItemException) {
                return rule(Rule.Kind.NAMED_ITEMS, "ApplyItemException", NAMED_ITEMS, link);
            }
        }
        for (Scope scope : scopes) {
            Rule rule = scope.match(this);
            if (rule != null) {
                return rule;
            }
        }
        Throwable passing = TransientFailures.find(chain);
        return passing != null ? transientRule("the transient rule", passing) : defaultRule();
    }

    /** A row can itself cost the connection: MariaDB closes it over one that is too large. */
    Rule afterLostConnection() {
        return chain.stream().anyMatch(SqlFailures::isBadRow)
                ? defaultRule()
                : transientRule("the transient rule", chain.get(0));
    }

    Rule transientRule(String subject, Throwable matched) {
        return rule(Rule.Kind.TRANSIENT, subject, new Plan.Timed(defaults), matched);
    }

    private Rule defaultRule() {
        return rule(Rule.Kind.DEFAULT, "the default rule", new Plan.Counted(defaults), chain.get(0));
    }

    Rule rule(Rule.Kind kind, String subject, Plan plan, Throwable matched) {
        return new Rule(kind, subject, plan, matched, this::leastDelay);
    }

    private Duration leastDelay(Instant now) {
        for (Scope scope : scopes) {
            Duration chosen = scope.delay(chain);
            if (chosen != null) {
                return chosen;
            }
        }
        return RetryAfter.find(chain, now, defaults.backoff().max());
    }
}
