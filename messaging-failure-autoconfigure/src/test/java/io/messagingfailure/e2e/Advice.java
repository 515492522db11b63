package io.messagingfailure.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;
import org.springframework.context.ApplicationContext;

/** What a stopped handler tells its operator to do. */
record Advice(Scenario scenario, ApplicationContext context, String text) {

    static Advice awaitStop(Scenario scenario, ApplicationContext context) {
        Scenario.awaitState(context, HandlerState.STOPPED);
        String reason = Scenario.status(context).reason();
        assertThat(scenario.logs.errors()).anyMatch(line -> line.contains(reason));
        return new Advice(scenario, context, reason);
    }

    /** Runs the command as it was printed, and resumes the handler. */
    void follow() {
        followWith("--to-current");
    }

    void followWith(String choice) {
        Matcher command =
                Pattern.compile("kafka-consumer-groups.sh (.*? --execute)").matcher(text);
        assertThat(command.find()).as(text).isTrue();
        ConsumerGroupCommand.main(
                command.group(1).replace("--to-current", choice).split(" "));
        context.getBean(Handlers.class).resume(scenario.group, "operator");
    }
}
