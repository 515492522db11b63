package io.messagingfailure.support;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Keeps Flyway and JPA out of every test application that does not set {@code test.with=flyway} or {@code hibernate}. */
public final class OptInAutoConfigurations implements AutoConfigurationImportFilter, EnvironmentAware {

    private List<String> unwanted = List.of();

    @Override
    public void setEnvironment(Environment environment) {
        unwanted = Stream.of("flyway", "hibernate")
                .filter(module -> !environment.getProperty("test.with", "").contains(module))
                .map(module -> "org.springframework.boot." + module + ".")
                .toList();
    }

    @Override
    public boolean[] match(String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] kept = new boolean[candidates.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = candidates[i] == null || unwanted.stream().noneMatch(candidates[i]::startsWith);
        }
        return kept;
    }
}
