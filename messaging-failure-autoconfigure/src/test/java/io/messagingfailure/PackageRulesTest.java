package io.messagingfailure;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which package may use which. A sub-package counts as its parent. */
class PackageRulesTest {

    private static final String ROOT = "io.messagingfailure";

    private static final Set<String> FOR_APPLICATIONS =
            Set.of("root", "rules", "deadletter", "engine", "outbox", "test");

    private static final Set<String> ENGINE =
            Set.of("port", "batch", "call", "failure", "intake", "settle", "lane", "runtime", "relay");

    /** Each may also use whatever those may use. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            entry("root", List.of()),
            entry("json", List.of()),
            entry("clients", List.of()),
            entry("rules", List.of("root", "clients")),
            entry("deadletter", List.of("root")),
            entry("engine", List.of("deadletter")),
            entry("port", List.of("rules", "engine")),
            entry("operations", List.of("port")),
            entry("batch", List.of("port")),
            entry("call", List.of("port")),
            entry("failure", List.of("batch", "call")),
            entry("intake", List.of("failure")),
            entry("settle", List.of("intake")),
            entry("lane", List.of("settle")),
            entry("outbox", List.of()),
            entry("relay", List.of("port")),
            entry("runtime", List.of("operations", "lane")),
            entry("kafka", List.of("runtime", "relay", "outbox", "json")),
            entry("jdbc", List.of("runtime", "relay")),
            entry("metrics", List.of("runtime", "relay")),
            entry("health", List.of("runtime")),
            entry("endpoint", List.of("operations", "engine", "relay", "json")),
            entry("test", List.of("jdbc", "outbox", "json")),
            entry("autoconfigure", List.of("kafka", "metrics", "health", "endpoint", "test")));

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.matches(Pattern.compile(".*/messagingfailure/(local|support)/.*")))
            .importPackages(ROOT);

    static Set<String> places() {
        return new TreeSet<>(MAY_USE.keySet());
    }

    @Test
    void everyClassIsInAKnownPackage() {
        assertThat(SOURCE.stream().map(PackageRulesTest::placeOf).distinct())
                .contains("root", "engine", "autoconfigure")
                .isSubsetOf(MAY_USE.keySet());
    }

    @ParameterizedTest
    @MethodSource("places")
    void aPackageUsesOnlyWhatItMay(String place) {
        Set<String> allowed = reachableFrom(place).collect(Collectors.toSet());
        noClasses()
                .that(describe(
                        "are in " + place, (JavaClass type) -> placeOf(type).equals(place)))
                .should()
                .dependOnClassesThat(describe(
                        "are ours and outside " + allowed,
                        (JavaClass type) -> type.getPackageName().startsWith(ROOT) && !allowed.contains(placeOf(type))))
                .allowEmptyShould(true)
                .check(SOURCE);
    }

    @Test
    void theEngineKnowsNoSqlNoKafkaAndNoBoot() {
        noClasses()
                .that(describe("are in " + ENGINE, (JavaClass type) -> ENGINE.contains(placeOf(type))))
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "java.sql..",
                                "javax.sql..",
                                "org.springframework.jdbc..",
                                "org.apache.kafka..",
                                "org.springframework.kafka..",
                                "org.springframework.boot..")
                        .and(not(equivalentTo(SQLException.class))))
                .check(SOURCE);
    }

    @Test
    void whatIsNotForApplicationsIsUnderInternal() {
        assertThat(SOURCE)
                .filteredOn(type -> !isInternal(type))
                .allMatch(type -> FOR_APPLICATIONS.contains(placeOf(type)))
                .noneMatch(type -> type.getPackageName().equals(ROOT + ".engine"));
    }

    @Test
    void noSignatureForApplicationsMentionsAnInternalType() {
        List<String> signatures = SOURCE.stream()
                .filter(type -> !isInternal(type))
                .<Class<?>>map(JavaClass::reflect)
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .flatMap(type -> Stream.of(
                                Stream.of(type.getMethods()).map(Method::toGenericString),
                                Stream.of(type.getConstructors()).map(Constructor::toGenericString),
                                Stream.of(type.getFields()).map(Field::toGenericString),
                                Stream.of(type + " extends " + type.getGenericSuperclass()),
                                Stream.of(type.getGenericInterfaces()).map(parent -> type + " is a " + parent))
                        .flatMap(some -> some))
                .toList();

        assertThat(signatures).isNotEmpty().noneMatch(signature -> signature.contains(ROOT + ".internal."));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(ROOT + ".internal.");
    }

    private static Stream<String> reachableFrom(String place) {
        return Stream.concat(Stream.of(place), MAY_USE.get(place).stream().flatMap(PackageRulesTest::reachableFrom));
    }

    private static String placeOf(JavaClass type) {
        String name = type.getPackageName();
        return name.equals(ROOT)
                ? "root"
                : name.substring(ROOT.length() + 1).replaceFirst("^(?:internal\\.)?(\\w+).*", "$1");
    }
}
