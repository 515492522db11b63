package io.messagingfailure;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which package may use which. A sub-package counts as its parent. */
class PackageRulesTest {

    private static final String ROOT = "io.messagingfailure";

    /** Each may also use whatever those may use. */
    private static final Map<String, List<String>> MAY_USE = Map.of(
            "root", List.of(),
            "rules", List.of("root"),
            "deadletter", List.of("root"),
            "engine", List.of("root", "rules", "deadletter"),
            "kafka", List.of("engine"),
            "jdbc", List.of("engine", "deadletter"),
            "actuate", List.of("engine", "deadletter"),
            "test", List.of("engine", "kafka", "jdbc"),
            "autoconfigure", List.of("kafka", "jdbc", "actuate", "test"));

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/messagingfailure/local/"))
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
                .that()
                .resideInAPackage(ROOT + ".engine..")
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

    private static Stream<String> reachableFrom(String place) {
        return Stream.concat(Stream.of(place), MAY_USE.get(place).stream().flatMap(PackageRulesTest::reachableFrom));
    }

    private static String placeOf(JavaClass type) {
        String name = type.getPackageName();
        return name.equals(ROOT) ? "root" : name.substring(ROOT.length() + 1).replaceFirst("\\..*", "");
    }
}
