package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.VersionOne;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;

/** An application with no handlers, on the tables of one that has some. */
class VisibleGroupsTest {

    private final ApplicationContextRunner console =
            Contexts.withoutHandlers().withConfiguration(AutoConfigurations.of(OperatorAutoConfiguration.class));

    @ParameterizedTest
    @CsvSource({"'', 0, 0", "other, 0, 0", "'other, version-1-h2', 6, 2", "*, 6, 2"})
    void itSeesTheGroupsThatItNames(String groups, long deadLetters, int handlers) {
        TestDatabase.Fresh database = TestDatabase.H2.create();
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        new VersionOne(TestDatabase.H2).restoreTo(jdbc);
        VersionOne.run(jdbc, VersionOne.read("io/messagingfailure/jdbc/upgrade-1-to-2-h2.sql"));

        console.withPropertyValues("spring.datasource.url=" + database.url(), "spring.datasource.username=sa")
                .withPropertyValues("messaging.visible-groups=" + groups)
                .run(context -> {
                    assertThat(context.getBean(DeadLetters.class)
                                    .count(DeadLetterFilter.ANY)
                                    .total())
                            .isEqualTo(deadLetters);
                    assertThat(context.getBean(Handlers.class).overview().handlers())
                            .hasSize(handlers);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop-*", "shop,,billing"})
    void aPatternOrAnEmptyNameIsRefused(String groups) {
        console.withPropertyValues("messaging.visible-groups=" + groups)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("visible-groups"));
    }
}
