package io.messagingfailure.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestExecutionListeners;
import org.springframework.test.context.TestPropertySource;

/**
 * Runs the handlers of a Spring Boot test without Kafka, and adds the {@link TestMessaging} bean that feeds them.
 *
 * <p>The store gets tables of its own, named {@code messaging_test_*}, which are emptied before each test method, and
 * may be in memory. {@code @KafkaListener}s run only if they are adopted, and {@code NewTopic} beans create nothing. A
 * {@code KafkaTemplate} that the application calls still needs a broker or a mock. The outbox has no limit and calls no
 * partitioner. Handlers run whatever their {@code autoStartup}, and {@code on-bypass: stop-application} stops only the
 * handler.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import({IdleListeners.class, TestLanes.class, TestMessaging.class})
@TestPropertySource(
        properties = {
            "messaging.jdbc.allow-in-memory=true",
            "messaging.jdbc.initialize-schema=always",
            "messaging.jdbc.table-prefix=messaging_test_",
            "spring.kafka.admin.auto-create=false",
            "spring.kafka.listener.auto-startup=false"
        })
@TestExecutionListeners(
        listeners = ResetListener.class,
        mergeMode = TestExecutionListeners.MergeMode.MERGE_WITH_DEFAULTS)
public @interface AutoConfigureTestMessaging {}
