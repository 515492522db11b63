package io.messagingfailure.habits;

import static io.messagingfailure.test.Fate.HANDLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.test.SentMessage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.retry.interceptor.RetryInterceptorBuilder;
import org.springframework.transaction.annotation.Transactional;

/** Advice that no annotation on the handler gives away. */
class AdviceTest extends HabitsTest {

    /** Each message is two rows, and its first attempt fails between them. */
    record Work(Rows rows, AtomicBoolean failed) {
        void apply() {
            rows.insert("head");
            if (!failed.getAndSet(true)) {
                throw new IllegalStateException();
            }
            rows.insert("tail");
        }
    }

    static class Retried {
        Work work;

        @BatchHandler(topics = "retried")
        public void handle(String text) {
            work.apply();
        }
    }

    static class Silenced {
        Work work;

        @BatchHandler(topics = "silenced")
        public void handle(String text) {
            work.apply();
        }
    }

    public interface Importer {
        void handle(String text);
    }

    record ScopedImporter(Work work) implements Importer {
        @Override
        @BatchHandler(topics = "scoped")
        public void handle(String text) {
            work.apply();
        }
    }

    static class Service {
        @Retryable(delay = 0)
        @Transactional
        public void apply(Work work) {
            work.apply();
        }
    }

    @EnableResilientMethods(proxyTargetClass = true)
    @Import(Service.class)
    static class Beans {

        @Autowired
        Service service;

        Work work;

        @BatchHandler(name = "service", topics = "service")
        void handle(String text) {
            service.apply(work);
        }

        @Bean
        Work work(Rows rows) {
            work = new Work(rows, new AtomicBoolean());
            return work;
        }

        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
        Importer scoped(Work work) {
            return new ScopedImporter(work);
        }

        @Bean
        Retried retried(Work work) {
            Retried handler = new Retried();
            handler.work = work;
            return advised(handler, RetryInterceptorBuilder.stateless().build());
        }

        @Bean
        Silenced silenced(Work work) {
            Silenced handler = new Silenced();
            handler.work = work;
            return advised(handler, (MethodInterceptor) call -> {
                try {
                    return call.proceed();
                } catch (IllegalStateException e) {
                    return null;
                }
            });
        }

        @SuppressWarnings("unchecked")
        private static <T> T advised(T target, Advice advice) {
            ProxyFactory factory = new ProxyFactory(target);
            factory.addAdvice(advice);
            return (T) factory.getProxy();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"retried", "silenced", "service", "scoped"})
    void whatAFailedAttemptWroteNeverCommits(String topic, @Autowired Work work) {
        work.failed().set(false);

        SentMessage sent = messaging.send(topic, "order");
        messaging.finishRetries();

        assertThat(sent.fate()).isEqualTo(HANDLED);
        assertThat(rows.all()).containsExactly("head", "tail");
    }
}
