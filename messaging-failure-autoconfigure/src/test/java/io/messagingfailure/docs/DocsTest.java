package io.messagingfailure.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.util.ObjectUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the README and the docs true to the code. */
class DocsTest {

    private static final Path REPOSITORY = Path.of("..");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java *$(.*?)^ *```");
    private static final Pattern SOURCE_FILE = Pattern.compile("(?!.*/target/).*/src/(main|test)/java/.*\\.java");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
    private static final Pattern PROPERTY_ROW =
            Pattern.compile("(?m)^\\| `((?:messaging|management)\\.[a-z.-]+)` \\|([^|]*)\\|");

    private final JsonNode metadata =
            JsonMapper.shared().readTree(read(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));

    @Test
    void thePropertyTableHasTheNamesAndDefaultsOfTheMetadata() {
        List<String> documented = PROPERTY_ROW
                .matcher(read(REPOSITORY.resolve("docs/configuration.md")))
                .results()
                .map(row -> row.group(1) + "=" + row.group(2).replace("`", "").strip())
                .toList();

        assertThat(documented)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(properties()
                        .map(property -> property.path("name").asString() + "=" + text(property.path("defaultValue")))
                        .toList());
    }

    @Test
    void everyPropertyHasADescription() {
        assertThat(properties()).isNotEmpty().allMatch(property -> property.has("description"));
    }

    @Test
    void theMetadataLacksNoDefaultThatThePropertiesHave() {
        var bound = new BeanWrapperImpl(new MessagingProperties());
        List<String> withoutDefault = properties()
                .filter(property -> !property.has("defaultValue"))
                .map(property -> property.path("name").asString().replaceFirst("^messaging\\.", ""))
                .map(name -> Pattern.compile("-(.)")
                        .matcher(name)
                        .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT)))
                .filter(bound::isReadableProperty)
                .toList();

        assertThat(withoutDefault)
                .contains("batch.size")
                .allMatch(path -> ObjectUtils.isEmpty(bound.getPropertyValue(path)));
    }

    @Test
    void theMetadataCompletesExceptionClasses() {
        assertThat(metadata.path("hints").valueStream())
                .anyMatch(hint -> hint.path("name").asString().equals("messaging.dead-letter.bypass-for")
                        && hint.at("/providers/0/name").asString().equals("class-reference"));
    }

    @Test
    void everyJavaBlockIsInACompiledFile() throws IOException {
        List<String> sources;
        try (Stream<Path> files = Files.walk(REPOSITORY)) {
            sources = files.filter(file -> SOURCE_FILE
                            .matcher(file.toString().replace('\\', '/'))
                            .matches())
                    .map(file -> withoutLayout(read(file)))
                    .toList();
        }
        List<String> blocks = pages().stream()
                .flatMap(page -> JAVA_BLOCK.matcher(read(page)).results())
                .map(block -> withoutLayout(block.group(1)))
                .toList();

        assertThat(blocks).isNotEmpty().allMatch(block -> sources.stream().anyMatch(source -> source.contains(block)));
    }

    @Test
    void everyLinkLeadsToAFileAndToItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            LINK.matcher(read(page)).results().forEach(link -> {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page + ": " + link.group());
                }
            });
        }

        assertThat(pages()).hasSizeGreaterThan(10);
        assertThat(broken).isEmpty();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(REPOSITORY.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md", "sample-app/README.md")
                                    .map(REPOSITORY::resolve),
                            docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    private static List<String> anchors(Path page) {
        return HEADING.matcher(read(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9 -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private Stream<JsonNode> properties() {
        return metadata.path("properties").valueStream();
    }

    private static String text(JsonNode value) {
        return value.isArray()
                ? value.valueStream().map(JsonNode::asString).collect(Collectors.joining(", "))
                : value.asString("");
    }

    private static String withoutLayout(String code) {
        return code.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n", "\n", "\n"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
