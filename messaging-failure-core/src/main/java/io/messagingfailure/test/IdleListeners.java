package io.messagingfailure.test;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

/** Turns off the start of each {@code @KafkaListener} before its turn comes, whichever factory made its container. */
final class IdleListeners implements SmartLifecycle {

    private final ObjectProvider<KafkaListenerEndpointRegistry> registries;

    IdleListeners(ObjectProvider<KafkaListenerEndpointRegistry> registries) {
        this.registries = registries;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }

    @Override
    public void start() {
        for (KafkaListenerEndpointRegistry registry : registries) {
            registry.setAlwaysStartAfterRefresh(false);
            registry.getListenerContainers().forEach(container -> container.setAutoStartup(false));
        }
    }

    @Override
    public void stop() {}

    @Override
    public boolean isRunning() {
        return false;
    }
}
