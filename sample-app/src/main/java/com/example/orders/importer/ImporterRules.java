package com.example.orders.importer;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.rules.FailureRuleRegistry;
import org.springframework.stereotype.Component;

/** What each known failure means. Any other gets the default: find the order, retry it, then dead-letter it. */
@Component
class ImporterRules implements FailureRuleCustomizer {

    @Override
    public void customize(FailureRuleRegistry rules) {
        rules.on(InvalidOrderException.class).deadLetter();
        rules.on(UnknownProductException.class).deadLetter();
        rules.on(Warehouse.BusyException.class)
                .scheduleRetry(ofSeconds(1), ofSeconds(10), ofMinutes(1))
                .deadLetter();
        rules.bypassFor(Warehouse.DownException.class);
    }
}
