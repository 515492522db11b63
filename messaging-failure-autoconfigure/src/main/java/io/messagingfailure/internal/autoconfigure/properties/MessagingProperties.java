package io.messagingfailure.internal.autoconfigure.properties;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;

/** The root of the properties. */
@ConfigurationProperties("messaging")
public class MessagingProperties extends SharedProperties {

    /** Whether to run handlers and create any bean at all. */
    private boolean enabled = true;

    /** Consumer groups whose rows operators can read and change, beside those of the application's handlers. '*' is all. */
    private List<String> visibleGroups = new ArrayList<>();

    private final Jdbc jdbc = new Jdbc();

    @NestedConfigurationProperty
    private final OutboxProperties outbox = new OutboxProperties();

    /** Which Kafka listeners run as handlers. */
    @NestedConfigurationProperty
    private final ListenerProperties listeners = new ListenerProperties();

    /** Properties of single handlers, by name. */
    private final Map<String, HandlerProperties> handlers = new LinkedHashMap<>();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public List<String> getVisibleGroups() {
        return visibleGroups;
    }

    public void setVisibleGroups(List<String> visibleGroups) {
        this.visibleGroups = visibleGroups;
    }

    public OutboxProperties getOutbox() {
        return outbox;
    }

    public ListenerProperties getListeners() {
        return listeners;
    }

    public Jdbc getJdbc() {
        return jdbc;
    }

    public Map<String, HandlerProperties> getHandlers() {
        return handlers;
    }

    /** Where positions, the inbox and dead letters are stored. */
    public static class Jdbc {

        /** Whether to create the tables that are missing, and upgrade older ones. */
        private InitializeSchema initializeSchema = InitializeSchema.ALWAYS;

        /** Whether to accept H2, in memory or in a file, which can lose dead letters when the process ends. */
        private boolean allowInMemory = false;

        /** Prefix of the names of the tables. */
        private String tablePrefix = "messaging_";

        /** Schema of the tables. The default is the connection's. */
        private @Nullable String schema;

        /** Name of the DataSource bean. The default is the only or primary one. */
        private @Nullable String dataSource;

        /** Name of the transaction manager bean. The default is the JPA or JDBC manager of the DataSource. */
        private @Nullable String transactionManager;

        /** Most connections that all handlers' calls hold at once. The default is three quarters of a Hikari pool, and no limit for other pools. */
        private @Nullable Integer maxConnections;

        public InitializeSchema getInitializeSchema() {
            return initializeSchema;
        }

        public void setInitializeSchema(InitializeSchema initializeSchema) {
            this.initializeSchema = initializeSchema;
        }

        public boolean isAllowInMemory() {
            return allowInMemory;
        }

        public void setAllowInMemory(boolean allowInMemory) {
            this.allowInMemory = allowInMemory;
        }

        public String getTablePrefix() {
            return tablePrefix;
        }

        public void setTablePrefix(String tablePrefix) {
            this.tablePrefix = tablePrefix;
        }

        public @Nullable String getSchema() {
            return schema;
        }

        public void setSchema(@Nullable String schema) {
            this.schema = schema;
        }

        public @Nullable String getDataSource() {
            return dataSource;
        }

        public void setDataSource(@Nullable String dataSource) {
            this.dataSource = dataSource;
        }

        public @Nullable String getTransactionManager() {
            return transactionManager;
        }

        public void setTransactionManager(@Nullable String transactionManager) {
            this.transactionManager = transactionManager;
        }

        public @Nullable Integer getMaxConnections() {
            return maxConnections;
        }

        public void setMaxConnections(@Nullable Integer maxConnections) {
            this.maxConnections = maxConnections;
        }
    }

    /** Whether to create and upgrade tables. */
    public enum InitializeSchema {
        /** Create those that are missing, and upgrade older ones. */
        ALWAYS,
        /** Fail at start-up if any is missing or older. */
        NEVER
    }
}
