package io.messagingfailure.internal.runtime;

import java.util.List;
import java.util.Optional;

/** The handlers of this application. */
@FunctionalInterface
public interface HandlerRunners {

    /** In name order. The list is empty until all beans have been created, and does not change after that. */
    List<HandlerRunner> all();

    default Optional<HandlerRunner> find(String name) {
        return all().stream()
                .filter(runner -> runner.info().name().equals(name))
                .findFirst();
    }
}
