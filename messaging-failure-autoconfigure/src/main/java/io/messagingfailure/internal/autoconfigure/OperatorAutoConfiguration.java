package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.jdbc.operator.Announcement;
import io.messagingfailure.internal.jdbc.operator.JdbcDeadLetters;
import io.messagingfailure.internal.jdbc.operator.JdbcHandlerStore;
import io.messagingfailure.internal.jdbc.operator.JdbcOutboxOperations;
import io.messagingfailure.internal.jdbc.operator.JdbcRepairs;
import io.messagingfailure.internal.jdbc.operator.Retention;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.LogRanges;
import io.messagingfailure.internal.runtime.StoredDiagnostics;
import io.messagingfailure.internal.runtime.StoredHandlers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Offers {@link DeadLetters} and {@link Handlers}, and purges what is past its retention. */
@AutoConfiguration(after = MessagingAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBean(StorageProvider.class)
public final class OperatorAutoConfiguration {

    private final String application;
    private final String outbox;
    private final List<String> visibleGroups;

    OperatorAutoConfiguration(Environment environment, MessagingProperties properties) {
        this.application = environment.getProperty("spring.application.name", "");
        this.outbox = OutboxLifecycle.name(properties.getOutbox(), environment);
        this.visibleGroups = List.copyOf(properties.getVisibleGroups());
        for (String group : visibleGroups) {
            if (group.isBlank() || (group.contains("*") && !group.equals("*"))) {
                throw new InvalidSetupException(
                        "messaging.visible-groups has '" + group + "', which is neither a group's name nor '*'.",
                        "Give whole names of consumer groups, or '*' alone for all. Patterns are not supported.");
            }
        }
    }

    @Bean
    @ConditionalOnMissingBean
    DeadLetters messagingDeadLetters(StorageProvider storage, HandlerLifecycle handlers) {

        return new JdbcDeadLetters(
                () -> storage.get().patientTables(), handlers, application, groupsAndOutbox(), storage.clock());
    }

    @Bean
    @ConditionalOnMissingBean
    Handlers messagingHandlers(StorageProvider storage, HandlerLifecycle handlers) {
        return new StoredHandlers(
                handlers,
                new JdbcHandlerStore(tables(storage), handlers, application, visibleGroups, storage.clock()),
                logRanges(handlers),
                name -> new HandlerSettings(handlers.definition(name)).lane(1).guardThreshold());
    }

    @Bean
    @ConditionalOnMissingBean(name = "messagingAnnouncement")
    Chore messagingAnnouncement(StorageProvider storage, HandlerLifecycle handlers) {
        return new Announcement(tables(storage), handlers, application, storage.clock());
    }

    @Bean
    @ConditionalOnMissingBean(name = "messagingRetention")
    Chore messagingRetention(StorageProvider storage, HandlerLifecycle handlers, MessagingProperties properties) {
        return new Retention(
                tables(storage),
                handlers,
                application,
                storage.clock(),
                name -> Optional.ofNullable(
                        handlers.definition(name).properties().getDeadLetter().getRetention()),
                properties.getDeadLetter().getRetention());
    }

    @Bean
    @ConditionalOnMissingBean
    Repairs messagingRepairs(StorageProvider storage, HandlerLifecycle handlers) {
        return new JdbcRepairs(
                () -> storage.get().patientTables(), handlers, application, groupsAndOutbox(), storage.clock());
    }

    @Bean
    @ConditionalOnMissingBean
    Diagnostics messagingDiagnostics(StorageProvider storage, HandlerLifecycle handlers) {
        return new StoredDiagnostics(
                handlers,
                new JdbcHandlerStore(tables(storage), handlers, application, visibleGroups, storage.clock()),
                logRanges(handlers),
                (handler, unread) -> handlers.topics(handler.name()).earliest(unread),
                storage.clock());
    }

    @Bean
    @ConditionalOnMissingBean
    Payloads messagingPayloads(HandlerLifecycle handlers) {
        return handlers::payloadReader;
    }

    private List<String> groupsAndOutbox() {
        return Stream.concat(visibleGroups.stream(), Stream.of(JdbcOutboxOperations.auditGroup(outbox)))
                .toList();
    }

    private static LogRanges logRanges(HandlerLifecycle handlers) {
        return handler -> handlers.isDriven()
                ? CompletableFuture.completedFuture(Map.of())
                : handlers.topics(handler.name()).ranges(handler);
    }

    private static Supplier<Tables> tables(StorageProvider storage) {
        return () -> storage.get().tables();
    }
}
