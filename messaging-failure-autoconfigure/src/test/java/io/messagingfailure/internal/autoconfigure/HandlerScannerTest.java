package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.BatchHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;

/** Handlers behind a bean whose declared type does not show them. */
class HandlerScannerTest {

    public interface Importer {
        void handle(List<String> orders);
    }

    public interface Marker {}

    public abstract static class Base implements Importer {}

    public static class OrderImporter extends Base implements Marker {
        @Override
        @BatchHandler(topics = "orders")
        public void handle(List<String> orders) {}
    }

    static class Scoped {
        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
        Importer importer() {
            return new OrderImporter();
        }
    }

    static class ScopedByClass {
        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Base importer() {
            return new OrderImporter();
        }
    }

    static class ScopeNotActive {
        @Bean
        @Scope(value = "tenant", proxyMode = ScopedProxyMode.TARGET_CLASS)
        OrderImporter importer() {
            return new OrderImporter();
        }
    }

    static class LazyBean {
        @Bean
        @Lazy
        Marker importer() {
            return new OrderImporter();
        }

        @Bean
        @Lazy
        Callable<String> unrelated() {
            throw new AssertionError("A lazy bean that cannot be a handler was created");
        }
    }

    static class Prototype {
        @Bean
        @Scope("prototype")
        Object importer() {
            return new OrderImporter();
        }
    }

    static class HandMadeProxy {
        @Bean
        Importer importer() {
            return (Importer) new ProxyFactory(new OrderImporter()).getProxy();
        }
    }

    static class ForeignProxy {
        @Bean
        OrderImporter importer() {
            return new OrderImporter();
        }

        @Bean
        static BeanPostProcessor wrapper() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return bean instanceof Importer
                            ? Proxy.newProxyInstance(
                                    getClass().getClassLoader(),
                                    new Class<?>[] {Importer.class},
                                    (proxy, method, arguments) -> method.invoke(bean, arguments))
                            : bean;
                }
            };
        }
    }

    @Import(OrderImporter.class)
    static class BesideAnotherOfItsInterface {
        @Bean
        @Scope(value = "tenant", proxyMode = ScopedProxyMode.INTERFACES)
        Importer other() {
            return orders -> {};
        }
    }

    static class Factory implements FactoryBean<Importer> {
        @Override
        public Importer getObject() {
            return new OrderImporter();
        }

        @Override
        public Class<?> getObjectType() {
            return Importer.class;
        }
    }

    static class FactoryOfUnknownType extends Factory {
        @Override
        public Class<?> getObjectType() {
            return null;
        }
    }

    static class OutOfReach {
        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
        Marker importer() {
            return new OrderImporter();
        }
    }

    static class Unknowable {
        @Bean
        @Scope(value = "tenant", proxyMode = ScopedProxyMode.INTERFACES)
        Importer importer() {
            return new OrderImporter();
        }
    }

    private static List<HandlerScanner.Found> scan(Class<?> configuration) {
        try (var context = new AnnotationConfigApplicationContext(configuration)) {
            return HandlerScanner.scan(context.getBeanFactory());
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Scoped.class,
                ScopedByClass.class,
                ScopeNotActive.class,
                LazyBean.class,
                Prototype.class,
                HandMadeProxy.class,
                ForeignProxy.class,
                BesideAnotherOfItsInterface.class,
                Factory.class,
                FactoryOfUnknownType.class
            })
    void itIsFound(Class<?> configuration) {
        assertThat(scan(configuration))
                .singleElement()
                .extracting(HandlerScanner.Found::method)
                .asString()
                .contains("OrderImporter.handle");
    }

    @Test
    void itIsRefusedIfItsProxyCannotCallIt() {
        assertThatThrownBy(() -> scan(OutOfReach.class)).hasMessageContaining("OrderImporter.handle");
    }

    @Test
    void itIsRefusedIfItsBeanCannotBeLookedAt() {
        assertThatThrownBy(() -> scan(Unknowable.class))
                .hasMessageContainingAll("'importer'", "OrderImporter", "return type");
    }
}
