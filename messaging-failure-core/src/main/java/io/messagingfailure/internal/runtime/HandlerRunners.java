package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.OperationException;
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

    /** The same as {@link #find}, but it throws {@link OperationException} if there is no such handler. */
    default HandlerRunner named(String name) {
        return find(name)
                .orElseThrow(() -> OperationException.notFound("There is no handler '" + name
                        + "'. This application has "
                        + all().stream().map(runner -> runner.info().name()).toList() + "."));
    }
}
