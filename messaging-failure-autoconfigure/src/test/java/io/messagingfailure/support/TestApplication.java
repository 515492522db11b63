package io.messagingfailure.support;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * A Boot application on the shared broker and a database of its own. It has a topic and a group of its own too, which
 * handlers refer to as {@code ${topic}}, and can be started again and again, or several times at once.
 */
public final class TestApplication implements AutoCloseable {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Root {}

    /** Spring Security is on the class path, and would otherwise put every test's endpoints behind a login. */
    private static final List<String> SECURITY = Stream.of(
                    "SecurityAutoConfiguration",
                    "UserDetailsServiceAutoConfiguration",
                    "actuate.web.servlet.ManagementWebSecurityAutoConfiguration",
                    "web.servlet.SecurityFilterAutoConfiguration",
                    "web.servlet.ServletWebSecurityAutoConfiguration")
            .map("org.springframework.boot.security.autoconfigure."::concat)
            .toList();

    public final TestDatabase.Fresh database;
    public final JdbcTemplate jdbc;
    public final String topic;
    public final String group = TestKafka.uniqueName("group");

    private final Map<String, Object> properties = new LinkedHashMap<>();
    private final List<Class<?>> sources = new ArrayList<>(List.of(Root.class));
    private final List<String> excluded = new ArrayList<>(SECURITY);
    private final Map<String, Object> beans = new LinkedHashMap<>();
    private final List<ConfigurableApplicationContext> started = new ArrayList<>();
    private boolean keepLogging;

    public TestApplication(TestDatabase kind, int partitions) {
        this(kind.create(), partitions);
    }

    public TestApplication(TestDatabase.Fresh database, int partitions) {
        this.database = database;
        this.jdbc = new JdbcTemplate(database.dataSource());
        this.topic = TestKafka.newTopic("topic", partitions);
        properties.put("topic", topic);
        properties.put("spring.kafka.bootstrap-servers", TestKafka.bootstrapServers());
        properties.put("spring.kafka.consumer.group-id", group);
        properties.put("spring.kafka.consumer.fetch-max-wait", "50ms");
        properties.put("spring.datasource.url", database.url());
        properties.put("spring.datasource.username", database.user());
        properties.put("spring.datasource.password", database.password());
        properties.put("spring.datasource.hikari.minimum-idle", 1);
        properties.put("messaging.jdbc.allow-in-memory", database.url().startsWith("jdbc:h2:"));
        properties.put("server.address", "127.0.0.1");
        properties.put("server.port", 0);
        properties.put("spring.main.web-application-type", "none");
    }

    /** Sets properties, each given as {@code name=value}, for the starts that follow. */
    public TestApplication with(String... pairs) {
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            properties.put(parts[0], parts[1]);
        }
        return this;
    }

    /** Lets Spring Security configure itself. */
    public TestApplication withSecurity() {
        excluded.removeAll(SECURITY);
        return this;
    }

    /** Adds component or configuration classes. */
    public TestApplication source(Class<?>... classes) {
        sources.addAll(List.of(classes));
        return this;
    }

    /** Adds an object as a bean, which all starts share. */
    public TestApplication bean(String name, Object bean) {
        beans.put(name, bean);
        return this;
    }

    /** Keeps Boot from setting logging up again, which would detach a test's own appender. */
    public TestApplication keepingLogging() {
        keepLogging = true;
        return this;
    }

    public ConfigurableApplicationContext start() {
        SpringApplication application = new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .registerShutdownHook(false)
                .properties(Map.of("spring.autoconfigure.exclude", String.join(",", excluded)))
                .properties(new LinkedHashMap<>(properties))
                .initializers((GenericApplicationContext starting) ->
                        beans.forEach((name, bean) -> register(starting, name, bean)))
                .build();
        application.setListeners(application.getListeners().stream()
                .filter(listener -> !(keepLogging && listener instanceof LoggingApplicationListener))
                .toList());
        ConfigurableApplicationContext context = application.run();
        started.add(context);
        return context;
    }

    @SuppressWarnings("unchecked")
    private static void register(GenericApplicationContext context, String name, Object bean) {
        context.registerBean(name, (Class<Object>) bean.getClass(), () -> bean);
    }

    public long count(String table) {
        return jdbc.queryForObject("select count(*) from " + table, Long.class);
    }

    /** Closes every context that was started. */
    @Override
    public void close() {
        started.forEach(ConfigurableApplicationContext::close);
        started.clear();
    }
}
