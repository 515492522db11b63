package io.messagingfailure.faults;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalProxy;
import io.messagingfailure.local.ReplicatedKafka.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** An application of a fault run, and the proxies that are its network. A single broker has no proxy. */
record Instance(Application application, LocalProxy database, List<LocalProxy> brokers) {

    /** Set on replicated servers, where connections die. The handler's statement would wait for five minutes. */
    static final Duration SOCKET_TIMEOUT = ofSeconds(4);

    private static final long RECENT_MILLIS = 500;

    static Instance create(int index, Servers servers, Scenario scenario, Options options, List<String> further)
            throws IOException {
        String consumer = "spring.kafka.consumer.properties.";
        LocalProxy database = LocalProxy.to(scenario.database().port());
        LocalDatabase proxied = scenario.database().through(database);
        List<String> properties = new ArrayList<>(List.of(
                "trial.work=5ms",
                "messaging.dead-letter.backoff.multiplier=2",
                "spring.datasource.url=" + proxied.url(),
                "messaging.inbox.mode=" + options.inbox(),
                consumer + "group.protocol=" + options.protocol()));
        if (options.protocol().equals("classic")) {
            properties.add(consumer + "session.timeout.ms=" + Servers.SESSION.toMillis());
            properties.add(consumer + "heartbeat.interval.ms=200");
        }
        properties.add("trial.calls=" + options.calls());
        properties.addAll(further);
        if (options.parallelism() > 1) {
            properties.add("trial.slow=true");
            properties.add("messaging.handlers.orders.parallelism=" + options.parallelism());
        }
        List<LocalProxy> brokers = List.of();
        if (servers instanceof Servers.Replicated replicated) {
            Route route = replicated.kafka().route(index);
            brokers = route.proxies();
            properties.add("spring.kafka.bootstrap-servers=" + route.bootstrapServers());
            properties.add("spring.datasource.url=" + proxied.url() + "?socketTimeout=" + SOCKET_TIMEOUT.toSeconds());
        }
        return new Instance(
                scenario.application("app" + (index + 1), Application.QUICK, properties.toArray(String[]::new)),
                database,
                brokers);
    }

    String name() {
        return application.name();
    }

    /** Whether a call is running or has just begun. */
    boolean isAtWork() {
        return isInTransaction()
                || application.gauges().lastCallAt().get() >= System.currentTimeMillis() - RECENT_MILLIS;
    }

    boolean isInTransaction() {
        return openCalls() > 0;
    }

    long openCalls() {
        return application.gauges().inTransaction().get();
    }
}
