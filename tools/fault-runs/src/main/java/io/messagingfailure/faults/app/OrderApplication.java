package io.messagingfailure.faults.app;

import static java.time.Duration.ofMillis;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Runs until it is signalled, or until its standard input closes because the run that started it has died. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableConfigurationProperties(Trial.class)
@Import({OpenCalls.class, OrderHandler.class, OrderHandler.Batches.class, OrderHandler.Singles.class})
public class OrderApplication {

    private static final Duration HEAP_SAMPLE_INTERVAL = ofMillis(500);

    public static void main(String[] args) throws IOException {
        var context = SpringApplication.run(OrderApplication.class, args);
        Gauge.All gauges = context.getBean(Gauge.All.class);
        gauges.started().set(1);
        if (context.getBean(Trial.class).sampleHeap()) {
            new Thread(() -> sampleHeap(gauges.peakHeap()), "heap-sampler").start();
        }
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    private static void sampleHeap(Gauge peak) {
        while (true) {
            System.gc();
            long live = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
            peak.set(Math.max(peak.get(), live));
            LockSupport.parkNanos(HEAP_SAMPLE_INTERVAL.toNanos());
        }
    }

    @Bean
    Gauge.All gauges(Trial trial) {
        return Gauge.All.in(trial.gauges());
    }
}
