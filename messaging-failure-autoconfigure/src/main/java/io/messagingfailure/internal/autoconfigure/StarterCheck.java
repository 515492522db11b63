package io.messagingfailure.internal.autoconfigure;

import java.util.function.Predicate;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.io.ClassPathResource;

/**
 * Refuses the starter of the other Boot line. It runs before any auto-configuration, which would fail on a missing class.
 * Each starter's jar has a file of its own name.
 */
final class StarterCheck implements ApplicationContextInitializer<ConfigurableApplicationContext>, Ordered {

    private static final String FOR_BOOT_3 = "messaging-failure-spring-boot-3-starter";
    private static final String FOR_BOOT_4 = "messaging-failure-spring-boot-starter";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        check(
                SpringBootVersion.getVersion(),
                starter -> new ClassPathResource("META-INF/" + starter + ".txt", context.getClassLoader()).exists());
    }

    static void check(String boot, Predicate<String> hasStarter) {
        if (boot.matches("(2|3\\.[0-4])\\..*")) {
            throw new InvalidSetupException(
                    "Spring Boot " + boot + " is too old for messaging-failure, which needs at least Boot 3.5 with "
                            + FOR_BOOT_3 + ".",
                    "Upgrade Spring Boot.");
        }
        boolean boot3 = boot.startsWith("3.");
        String right = boot3 ? FOR_BOOT_3 : FOR_BOOT_4;
        String wrong = boot3 ? FOR_BOOT_4 : FOR_BOOT_3;
        if (hasStarter.test(wrong)) {
            throw new InvalidSetupException(
                    "Spring Boot " + boot + " needs " + right + " in place of " + wrong + ".",
                    hasStarter.test(right) ? "Remove or exclude the second." : "Change that dependency.");
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
