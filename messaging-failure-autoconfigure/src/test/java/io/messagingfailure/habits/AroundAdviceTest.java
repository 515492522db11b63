package io.messagingfailure.habits;

import static io.messagingfailure.ApplyItemException.deadLetter;
import static io.messagingfailure.ApplyItemException.deadLetterAndAckOthers;
import static io.messagingfailure.ApplyItemException.index;
import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.HANDLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.test.SentMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.transaction.annotation.Transactional;

/** Advice that changes the list, the thread or the outcome of a call, on a singleton and behind a scoped proxy. */
class AroundAdviceTest extends HabitsTest {

    static class Script {
        volatile MethodInterceptor advice;
        volatile Consumer<List<String>> handler;
    }

    static class Single {
        Script script;

        @BatchHandler(topics = "around")
        public void handle(List<String> texts) {
            script.handler.accept(texts);
        }
    }

    static class Scoped {
        Script script;

        @BatchHandler(topics = "around-scoped")
        public void handle(List<String> texts) {
            script.handler.accept(texts);
        }
    }

    static class ScopedTransactional {
        Script script;

        @Transactional
        @BatchHandler(topics = "around-transactional")
        public void handle(List<String> texts) {
            script.handler.accept(texts);
        }
    }

    static class Beans {

        @Bean
        Script aroundScript() {
            return new Script();
        }

        @Bean
        Single aroundSingle(Script script) {
            Single handler = new Single();
            handler.script = script;
            return (Single) advised(handler, script);
        }

        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Scoped aroundScoped(Script script) {
            Scoped handler = new Scoped();
            handler.script = script;
            return (Scoped) advised(handler, script);
        }

        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        ScopedTransactional aroundTransactional(Script script) {
            ScopedTransactional handler = new ScopedTransactional();
            handler.script = script;
            return handler;
        }

        private static Object advised(Object target, Script script) {
            ProxyFactory factory = new ProxyFactory(target);
            factory.addAdvice((MethodInterceptor)
                    call -> call.getMethod().getName().equals("handle") ? script.advice.invoke(call) : call.proceed());
            return factory.getProxy();
        }
    }

    @Autowired
    Script script;

    private final AtomicBoolean failed = new AtomicBoolean();

    @SuppressWarnings("unchecked")
    private static List<String> texts(MethodInvocation call) {
        return (List<String>) call.getArguments()[0];
    }

    private static Object proceed(MethodInvocation call, List<String> texts) throws Throwable {
        return ((ProxyMethodInvocation) call).invocableClone(texts).proceed();
    }

    private static Object swallow(MethodInvocation call) {
        try {
            return proceed(call, new ArrayList<>(texts(call)));
        } catch (Throwable e) {
            return null;
        }
    }

    private static Object inTwos(MethodInvocation call) throws Throwable {
        List<String> all = texts(call);
        for (int i = 0; i < all.size(); i += 2) {
            proceed(call, all.subList(i, Math.min(i + 2, all.size())));
        }
        return null;
    }

    private void onBad(Function<List<String>, RuntimeException> failure) {
        script.handler = texts -> {
            texts.stream().filter(text -> !text.equals("bad")).forEach(rows::insert);
            if (texts.contains("bad")) {
                throw failure.apply(texts);
            }
        };
    }

    private List<SentMessage> onlyBadIsDeadLettered(String topic, String... texts) {
        List<SentMessage> sent = messaging.sendBatch(topic, List.of(texts));

        assertThat(sent)
                .extracting(SentMessage::fate)
                .isEqualTo(List.of(texts).stream()
                        .map(text -> text.equals("bad") ? DEAD_LETTERED : HANDLED)
                        .toList());
        assertThat(rows.all())
                .containsExactlyInAnyOrderElementsOf(List.of(texts).stream()
                        .filter(text -> !text.equals("bad") && !text.equals("noise"))
                        .toList());
        return sent;
    }

    @ParameterizedTest
    @ValueSource(strings = {"around", "around-scoped"})
    void anIndexIntoASortedCopyBlamesNoOtherItem(String topic) {
        script.advice = call -> proceed(call, texts(call).stream().sorted().toList());
        onBad(texts -> deadLetterAndAckOthers(index(texts.indexOf("bad"))));

        onlyBadIsDeadLettered(topic, "x", "bad", "y");
    }

    @Test
    void anIndexIntoAFilteredCopyBlamesNoOtherItem() {
        script.advice = call -> proceed(
                call, texts(call).stream().filter(text -> !text.equals("noise")).toList());
        onBad(texts -> deadLetterAndAckOthers(index(texts.indexOf("bad"))));

        onlyBadIsDeadLettered("around", "noise", "x", "bad", "y");
    }

    @Test
    void anIndexIntoACopyThatTheHandlerSortsBlamesNoOtherItem() {
        script.advice = call -> proceed(call, new ArrayList<>(texts(call)));
        onBad(texts -> {
            Collections.sort(texts);
            return deadLetterAndAckOthers(index(0));
        });

        onlyBadIsDeadLettered("around", "x", "bad", "y");
    }

    @ParameterizedTest
    @ValueSource(strings = {"around", "around-scoped"})
    void itemsThatTheMethodNeverGotAreNotAmongTheOthers(String topic) {
        script.advice = AroundAdviceTest::inTwos;
        onBad(texts -> deadLetterAndAckOthers(texts.get(texts.indexOf("bad"))));

        onlyBadIsDeadLettered(topic, "a", "bad", "c", "d");
    }

    @Test
    void whatAnEarlierPartWroteDoesNotCommitTwice() {
        script.advice = AroundAdviceTest::inTwos;
        onBad(texts -> deadLetter(texts.subList(1, 2), texts.subList(0, 1)));

        onlyBadIsDeadLettered("around", "a", "b", "c", "bad");
    }

    @ParameterizedTest
    @ValueSource(strings = {"around", "around-scoped"})
    void aFaithfulCopyCostsNoSecondCall(String topic) {
        script.advice = call -> proceed(call, List.copyOf(texts(call)));
        onBad(texts -> deadLetterAndAckOthers(index(1)));

        assertThat(onlyBadIsDeadLettered(topic, "x", "bad", "y"))
                .extracting(SentMessage::runs)
                .containsOnly(1);
    }

    private void failsOnce(boolean afterWriting) {
        script.handler = texts -> {
            boolean fails = !failed.getAndSet(true);
            if (afterWriting || !fails) {
                texts.forEach(rows::insert);
            }
            if (fails) {
                throw new IllegalStateException();
            }
        };
    }

    private void isAppliedOnce(String topic) {
        SentMessage sent = messaging.send(topic, "order");
        messaging.finishRetries();

        assertThat(sent.fate()).isEqualTo(HANDLED);
        assertThat(sent.runs()).isEqualTo(2);
        assertThat(rows.all()).containsExactly("order");
    }

    @ParameterizedTest
    @ValueSource(strings = {"around", "around-scoped", "around-transactional"})
    void aSwallowedFailureFailsTheCall(String topic) {
        script.advice = AroundAdviceTest::swallow;
        failsOnce(true);

        isAppliedOnce(topic);
    }

    @ParameterizedTest
    @ValueSource(strings = {"around", "around-scoped"})
    void aFailureSwallowedOnAnotherThreadFailsTheCall(String topic) {
        script.advice =
                call -> CompletableFuture.supplyAsync(() -> swallow(call)).get();
        failsOnce(false);

        isAppliedOnce(topic);
    }

    @Test
    void aRetryBehindAScopedProxyCommitsOnce() {
        script.advice = call -> {
            try {
                return proceed(call, texts(call));
            } catch (IllegalStateException e) {
                return proceed(call, texts(call));
            }
        };
        failsOnce(true);

        isAppliedOnce("around-scoped");
    }

    @Test
    void adviceThatStopsWaitingFailsTheCall() {
        var started = new CompletableFuture<Void>();
        var released = new CompletableFuture<Void>();
        script.advice = call -> {
            if (started.isDone()) {
                return call.proceed();
            }
            new Thread(() -> swallow(call)).start();
            return started.get();
        };
        script.handler = texts -> {
            if (started.complete(null)) {
                released.join();
                throw new IllegalStateException();
            }
            texts.forEach(rows::insert);
        };

        try {
            isAppliedOnce("around");
        } finally {
            released.complete(null);
        }
    }
}
