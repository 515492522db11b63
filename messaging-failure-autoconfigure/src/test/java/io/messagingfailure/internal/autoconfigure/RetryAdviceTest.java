package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import io.github.resilience4j.retry.annotation.Retry;
import io.messagingfailure.BatchHandler;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.resilience.annotation.Retryable;

/** Annotations that would run a handler again, or hide its failure, inside the lane's transaction. */
class RetryAdviceTest {

    static class OnMethod {
        @Retryable
        @BatchHandler(name = "orders", topics = "orders", autoStartup = "false")
        public void handle(String order) {}
    }

    static class Plain {
        @BatchHandler(name = "orders", topics = "orders", autoStartup = "false")
        public void handle(String order) {}
    }

    @org.springframework.retry.annotation.Retryable
    static class OnClass extends Plain {}

    interface Retrying {
        @Retry(name = "orders")
        void handle(String order);
    }

    static class OnInterface extends Plain implements Retrying {
        @Override
        public void handle(String order) {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Retryable
    @interface Stubborn {}

    @Stubborn
    static class ByMetaAnnotation extends Plain {}

    @CircuitBreaker(name = "orders", fallbackMethod = "ignore")
    static class WithFallback extends Plain {}

    @CircuitBreaker(name = "orders")
    static class WithBreaker extends Plain {
        @Retryable
        public void other() {}
    }

    private final ApplicationContextRunner runner = Contexts.withoutHandlers();

    @ParameterizedTest
    @ValueSource(
            classes = {OnMethod.class, OnClass.class, OnInterface.class, ByMetaAnnotation.class, WithFallback.class})
    void itIsRefusedWithTheRuleToUse(Class<?> handler) {
        runner.withBean(handler)
                .run(context -> assertThat(context.getStartupFailure())
                        .isInstanceOfSatisfying(
                                InvalidSetupException.class,
                                e -> assertThat(e.action()).contains("rules.forHandler(\"orders\").on(")));
    }

    @Test
    void aBreakerWithNoFallbackAndARetryOfAnotherMethodAreFine() {
        runner.withBean(WithBreaker.class).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aHandlerOutsideTheTransactionMayRetry() {
        runner.withBean(OnMethod.class)
                .withPropertyValues("messaging.handlers.orders.batch.transactional=false")
                .run(context -> assertThat(context).hasNotFailed());
    }
}
