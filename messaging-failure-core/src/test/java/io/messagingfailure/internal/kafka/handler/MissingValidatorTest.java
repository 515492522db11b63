package io.messagingfailure.internal.kafka.handler;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.validation.Valid;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.ClassUtils;
import org.springframework.validation.annotation.Validated;

class MissingValidatorTest {

    /** Sets up one of its own methods as a handler, and says what came of it. */
    public static class Handlers implements UnaryOperator<String> {

        void plain(List<String> texts) {}

        void valid(@Valid List<String> texts) {}

        void validated(@Validated List<String> texts) {}

        @Override
        public String apply(String method) {
            try {
                return Fixture.handlerMethod(this, Fixture.method(Handlers.class, method)) + " runs";
            } catch (InvalidHandlerException e) {
                return e.getMessage() + " " + e.action();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"hibernate-validator.*, valid", "hibernate-validator.*|jakarta.validation.*, validated"})
    @SuppressWarnings("unchecked")
    void onlyAHandlerThatAsksForValidationIsRefused(String missingJars, String method) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!new File(entry).getName().matches(missingJars)) {
                classPath.add(new File(entry).toURI().toURL());
            }
        }
        ClassLoader original = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            ClassUtils.overrideThreadContextClassLoader(loader);
            var handlers = (UnaryOperator<String>)
                    loader.loadClass(Handlers.class.getName()).getConstructor().newInstance();

            assertThat(handlers.apply("plain")).endsWith("runs");
            assertThat(handlers.apply(method)).contains("asks for Bean Validation", "spring-boot-starter-validation");
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }
    }
}
