package io.messagingfailure.habits;

import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.TestMessaging;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;

/** A base for tests of handlers as people write them. They share one application, which runs in the test kit. */
@SpringBootTest(
        classes = HabitsTest.App.class,
        properties = {
            "spring.main.web-application-type=none",
            "spring.kafka.consumer.group-id=shop",
            "spring.jackson.deserialization.accept-float-as-int=true",
            "spring.jackson.datatype.datetime.read-date-timestamps-as-nanoseconds=false",
            "messaging.handlers.latin.properties.value.deserializer.encoding=ISO-8859-1",
            "messaging.handlers.outside.batch.transactional=false",
            "messaging.handlers.catching-outside.batch.transactional=false"
        })
@AutoConfigureTestMessaging
abstract class HabitsTest {

    static class Rejected extends RuntimeException {}

    static class Busy extends RuntimeException {}

    record Rows(JdbcTemplate jdbc) {

        void insert(Object text) {
            jdbc.update("insert into habit (text) values (?)", text.toString());
        }

        List<String> all() {
            return jdbc.queryForList("select text from habit order by id", String.class);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @Import({
        Rows.class,
        NamingTest.Handlers.class,
        HookTest.Tenants.class,
        AdviceTest.Beans.class,
        AroundAdviceTest.Beans.class,
        CaughtExceptionTest.Handlers.class,
        ValidationTest.Beans.class,
        DeliveryHeadersTest.Handlers.class,
        DecodingSettingsTest.Handlers.class
    })
    static class App {

        @Bean
        FailureRuleCustomizer rules() {
            return rules -> {
                rules.on(Rejected.class).isolateBatchMembers();
                rules.on(Busy.class).retry(Duration.ZERO, Duration.ZERO).scheduleRetry(Duration.ofSeconds(1));
            };
        }
    }

    @Autowired
    TestMessaging messaging;

    @Autowired
    Rows rows;

    @BeforeEach
    void emptyTheTable() {
        rows.jdbc().execute("drop table if exists habit; create table habit (id serial, text varchar)");
    }
}
