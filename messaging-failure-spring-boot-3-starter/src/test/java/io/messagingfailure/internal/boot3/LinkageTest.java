package io.messagingfailure.internal.boot3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.AppInfoParser;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.SpringVersion;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.kafka.core.KafkaTemplate;

/** The shared modules are compiled against Boot 4's libraries. This checks their class files against Boot 3's. */
class LinkageTest {

    private static final String INTERNAL = "io/messagingfailure/internal/";

    /** The classes that are never loaded on Boot 3. */
    private static final String ONLY_FOR_BOOT_4 = INTERNAL
            + "(json/Jackson3.*|health/MessagingHealthIndicator|autoconfigure/MessagingObservabilityAutoConfiguration.Health)";

    private static final List<ClassFile> SHARED = new ArrayList<>();

    private final Linker linker = new Linker();

    @BeforeAll
    static void readTheClassFiles() throws IOException {
        for (Resource file :
                new PathMatchingResourcePatternResolver().getResources("classpath*:io/messagingfailure/**/*.class")) {
            SHARED.add(new ClassFile(file.getContentAsByteArray()));
        }
        SHARED.removeIf(file -> file.name.startsWith(INTERNAL + "boot3/"));
    }

    @Test
    void theLibrariesAreThoseOfBoot3() {
        assertThat(SpringBootVersion.getVersion()).startsWith("3.5.");
        assertThat(SpringVersion.getVersion()).startsWith("6.2.");
        assertThat(KafkaTemplate.class.getPackage().getImplementationVersion()).startsWith("3.3.");
        assertThat(AppInfoParser.getVersion()).startsWith("3.9.");
    }

    @Test
    void sharedCodeUsesNothingThatBoot3Lacks() {
        assertThat(SHARED)
                .extracting(file -> file.name)
                .contains("io/messagingfailure/BatchHandler", INTERNAL + "autoconfigure/MessagingAutoConfiguration");
        assertThat(missing(false)).isEmpty();
    }

    @Test
    void theCheckNoticesWhatIsOnlyForBoot4() {
        assertThat(missing(true))
                .anyMatch(line -> line.endsWith("needs tools/jackson/databind/json/JsonMapper"))
                .anyMatch(line -> line.endsWith("needs org/springframework/boot/health/contributor/Health"));
    }

    @Test
    void onlyItsOwnClassesNeedJackson2() {
        assertThat(SHARED)
                .filteredOn(file -> file.usedTypes.stream()
                        .anyMatch(type -> type.matches("com/fasterxml/jackson/(?!annotation/).*")))
                .extracting(file -> file.name)
                .isNotEmpty()
                .allMatch(name -> name.startsWith(INTERNAL + "json/Jackson2"));
    }

    private Stream<String> missing(boolean onlyForBoot4) {
        return SHARED.stream()
                .filter(file -> file.name.matches(ONLY_FOR_BOOT_4) == onlyForBoot4)
                .flatMap(file -> linker.missing(file).stream());
    }
}
