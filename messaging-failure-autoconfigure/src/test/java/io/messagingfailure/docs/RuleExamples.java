package io.messagingfailure.docs;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.rules.FailureRuleCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.web.client.HttpServerErrorException;

/** The code in docs/rules.md. */
final class RuleExamples {

    static class GatewayDownException extends RuntimeException {}

    static class StaleEventException extends RuntimeException {}

    @Bean
    FailureRuleCustomizer failureRules() {
        return rules -> {
            rules.bypassFor(GatewayDownException.class);
            rules.bypassWhen(e -> e instanceof HttpServerErrorException);
            rules.on(CannotAcquireLockException.class)
                    .retry(ofMillis(50), ofMillis(250))
                    .scheduleRetry(ofMinutes(1))
                    .deadLetter();
            rules.on(DataIntegrityViolationException.class).isolateBatchMembers();
            rules.on(StaleEventException.class).discard();
            rules.forHandler("orders").probeIndividuallyAfter(3);
        };
    }

    @Bean
    DeadLetterInterceptor dropExceptionTexts() {
        return letter -> letter.withFailure(letter.failure().withText(null, ""));
    }
}
