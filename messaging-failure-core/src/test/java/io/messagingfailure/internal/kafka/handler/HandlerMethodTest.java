package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.JSON;
import static io.messagingfailure.internal.kafka.handler.Fixture.ORDER;
import static io.messagingfailure.internal.kafka.handler.Fixture.deliver;
import static io.messagingfailure.internal.kafka.handler.Fixture.handlerMethod;
import static io.messagingfailure.internal.kafka.handler.Fixture.method;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.internal.kafka.handler.Fixture.Order;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.messaging.Message;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.interceptor.TransactionInterceptor;

@SuppressWarnings({"unused", "rawtypes", "MethodCanBeStatic"})
class HandlerMethodTest {

    record Box<T>(T content) {}

    record Bounded<T extends Order>(T content) {}

    record Chain<T extends Chain<T>>(int id, T next) {}

    static class Accepted {
        Object got;

        void list(List<Order> items) {
            got = items;
        }

        void wildcard(List<? extends Order> items) {
            got = items;
        }

        void lowerBound(List<? super Order> items) {
            got = items;
        }

        void generic(List<Box<List<? extends Order>>> items) {
            got = items;
        }

        void bounded(Bounded<?> item) {
            got = item.content();
        }

        void recursive(Chain<?> item) {
            got = item.next().id();
        }

        void array(Order[] items) {
            got = List.of(items);
        }

        void genericArray(Box<Order>[] items) {
            got = List.of(items);
        }

        void primitives(long[] items) {
            got = items[0];
        }

        void records(List<? extends ConsumerRecord<?, ? extends Order>> items) {
            got = items.get(0).value();
        }

        void record(ConsumerRecord<String, Order> item) {
            got = item.value();
        }

        private void one(Order item) {
            got = item;
        }

        void map(Map<String, Order> item) {
            got = item;
        }

        void payload(byte[] item) {
            got = new String(item, UTF_8);
        }

        void payloads(List<byte[]> items) {
            got = new String(items.get(0), UTF_8);
        }

        void clears(List<Order> items) {
            items.clear();
            got = items;
        }
    }

    static Stream<Arguments> accepted() {
        return Stream.of(
                Arguments.of("list", false, JSON, List.of(ORDER)),
                Arguments.of("wildcard", false, JSON, List.of(ORDER)),
                Arguments.of("lowerBound", false, JSON, List.of(ORDER)),
                Arguments.of("generic", false, "{\"content\":[" + JSON + "]}", List.of(new Box<>(List.of(ORDER)))),
                Arguments.of("bounded", true, "{\"content\":" + JSON + "}", ORDER),
                Arguments.of("recursive", true, "{\"id\":1,\"next\":{\"id\":2}}", 2),
                Arguments.of("array", false, JSON, List.of(ORDER)),
                Arguments.of("genericArray", false, "{\"content\":" + JSON + "}", List.of(new Box<>(ORDER))),
                Arguments.of("primitives", false, "5", 5L),
                Arguments.of("records", false, JSON, ORDER),
                Arguments.of("record", true, JSON, ORDER),
                Arguments.of("one", true, JSON, ORDER),
                Arguments.of("map", true, "{\"a\":" + JSON + "}", Map.of("a", ORDER)),
                Arguments.of("payload", true, "raw", "raw"),
                Arguments.of("payloads", false, "raw", "raw"),
                Arguments.of("clears", false, JSON, List.of()));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void aMethodGetsWhatItDeclares(String name, boolean takesOne, String payload, Object expected) throws Throwable {
        Accepted bean = new Accepted();
        HandlerMethod method = handlerMethod(bean, method(Accepted.class, name));

        deliver(method, payload);

        assertThat(bean.got).isEqualTo(expected);
        assertThat(method.takesOne()).isEqualTo(takesOne);
    }

    static class Refused<U extends Order> {
        void none() {}

        void two(List<Order> items, String more) {}

        void raw(List items) {}

        void unknown(List<?> items) {}

        void rawRecord(ConsumerRecord item) {}

        void classVariable(List<U> items) {}

        <V> void methodVariable(List<Box<V>> items) {}

        void set(Set<Order> items) {}

        void collection(Collection<Order> items) {}

        void iterable(Iterable<Order> items) {}

        void stream(Stream<Order> items) {}

        void publisher(Flow.Publisher<Order> items) {}

        void poll(ConsumerRecords<String, Order> items) {}

        void message(Message<Order> item) {}

        void messages(List<Message<Order>> items) {}

        CompletableFuture<Void> future(List<Order> items) {
            return new CompletableFuture<>();
        }

        @Async
        void async(List<Order> items) {}

        static void shared(List<Order> items) {}
    }

    @ParameterizedTest
    @CsvSource({
        "none, has 0 parameters",
        "two, has 2 parameters",
        "raw, which type",
        "unknown, which type",
        "rawRecord, which type",
        "classVariable, which type",
        "methodVariable, which type",
        "set, takes Set",
        "collection, takes Collection",
        "iterable, takes Iterable",
        "stream, takes Stream",
        "publisher, takes Publisher",
        "poll, takes ConsumerRecords",
        "message, takes Message",
        "messages, takes Message",
        "future, returns CompletableFuture",
        "async, is @Async",
        "shared, is static"
    })
    void anyOtherSignatureIsRefusedWithTheOneToUse(String name, String fault) {
        assertThatThrownBy(() -> handlerMethod(new Refused<>(), method(Refused.class, name)))
                .hasMessageContainingAll("Refused." + name + "(", fault)
                .isInstanceOfSatisfying(
                        InvalidHandlerException.class,
                        e -> assertThat(e.action()).contains("void " + name + "(List<T> items)"));
    }

    static class Boxes<T> extends Sink<Box<T>> {}

    @Test
    void typeVariablesAreResolvedAgainstTheBeansClass() throws Throwable {
        Boxes<Order> bean = new Boxes<>() {};

        deliver(handlerMethod(bean, method(Sink.class, "handle")), "{\"content\":" + JSON + "}");

        assertThat(bean.received).containsExactly(new Box<>(ORDER));
    }

    static class Service implements Consumer<List<Order>> {
        final List<Object> calls = new ArrayList<>();

        @Override
        public void accept(List<Order> orders) {
            calls.addAll(orders);
        }

        void packaged(List<Order> orders) {
            calls.addAll(orders);
        }

        private void hidden(List<Order> orders) {}

        final void fixed(List<Order> orders) {}

        @Override
        public String toString() {
            return "service";
        }
    }

    private static Object proxy(Object target, boolean subclass, MethodInterceptor advice) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(subclass);
        factory.addAdvice(advice);
        return factory.getProxy();
    }

    @ParameterizedTest
    @CsvSource({"false, accept", "true, accept", "true, packaged"})
    void aProxiedBeanIsCalledThroughItsAdvice(boolean subclass, String name) throws Throwable {
        Service service = new Service();
        Object bean = proxy(service, subclass, call -> {
            service.calls.add("advice");
            return call.proceed();
        });

        deliver(handlerMethod(bean, method(Service.class, name)), JSON);

        assertThat(service.calls).containsExactly("advice", ORDER);
    }

    @ParameterizedTest
    @CsvSource({"false, packaged, none of the interfaces", "true, hidden, out of reach", "true, fixed, out of reach"})
    void aMethodThatTheProxyCannotReachIsRefused(boolean subclass, String name, String fault) {
        Object bean = proxy(new Service(), subclass, call -> call.proceed());

        assertThatThrownBy(() -> handlerMethod(bean, method(Service.class, name)))
                .isInstanceOf(InvalidHandlerException.class)
                .hasMessageContaining(fault);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatIsThrownArrivesUnwrapped(boolean subclass) {
        for (Throwable thrown : List.of(new IOException(), new IllegalStateException(), new StackOverflowError())) {
            Object bean = proxy(new Service(), subclass, call -> {
                throw thrown;
            });

            assertThatThrownBy(() -> deliver(handlerMethod(bean, method(Service.class, "accept")), JSON))
                    .isSameAs(thrown);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"frozen", "opaque"})
    void adviceThatCannotBeWatchedIsRefused(String kind) {
        ProxyFactory factory = new ProxyFactory(new Service());
        factory.setProxyTargetClass(true);
        factory.addAdvice((MethodInterceptor) call -> null);
        factory.setFrozen(kind.equals("frozen"));
        factory.setOpaque(kind.equals("opaque"));
        Object inner = factory.getProxy();

        for (Object bean : List.of(inner, proxy(inner, true, call -> call.proceed()))) {
            assertThatThrownBy(() -> HandlerMethod.of(
                            bean, Service.class, method(Service.class, "accept"), new DefaultListableBeanFactory()))
                    .isInstanceOf(InvalidHandlerException.class)
                    .hasMessageContaining(kind);
        }
    }

    @Test
    void aFrozenProxyMayHaveTransactionsAndAdviceOnOtherMethods() throws Throwable {
        Service service = new Service();
        ProxyFactory factory = new ProxyFactory(service);
        var elsewhere = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> null);
        elsewhere.setMappedName("packaged");
        factory.addAdvisor(elsewhere);
        factory.addAdvice(new TransactionInterceptor());
        factory.setFrozen(true);

        deliver(handlerMethod(factory.getProxy(), method(Service.class, "accept")), JSON);

        assertThat(service.calls).containsExactly(ORDER);
    }

    @Test
    void aBridgeStandsForTheMethodBehindIt() throws Exception {
        Method bridge = Service.class.getMethod("accept", Object.class);

        assertThat(handlerMethod(new Service(), bridge)).hasToString(Service.class.getName() + ".accept(List<Order>)");
    }

    public static class Inheriting extends Service {}

    @ParameterizedTest
    @ValueSource(classes = {Service.class, Inheriting.class})
    void theOnlyPublicMethodIsFoundAmongBridgesAndInheritedOnes(Class<?> type) {
        assertThat(HandlerMethod.onlyPublicMethod(type)).isEqualTo(method(Service.class, "accept"));
    }

    @Test
    void aClassWithoutExactlyOnePublicMethodIsRefused() {
        assertThatThrownBy(() -> HandlerMethod.onlyPublicMethod(Accepted.class)).hasMessageContaining("has none");
        assertThatThrownBy(() -> HandlerMethod.onlyPublicMethod(Order.class)).hasMessageContaining("[customer, id]");
    }
}
