package io.messagingfailure.internal.boot3;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.asm.Opcodes;

/** Finds what the JVM would find only when the code runs: a class or a member that the class path does not have. */
final class Linker {

    private final Map<String, Optional<ClassFile>> classes = new HashMap<>();

    List<String> missing(ClassFile file) {
        Stream<String> types = file.usedTypes.stream().filter(type -> find(type).isEmpty());
        Stream<String> members = file.usedMembers.stream()
                .filter(member -> !member.owner().startsWith("java/"))
                .filter(member -> find(member.owner()).isPresent() && !exists(member))
                .map(member -> member.owner() + "." + member.signature());
        return Stream.of(types, members, unimplemented(file))
                .flatMap(some -> some)
                .sorted()
                .map(what -> file.name + " needs " + what)
                .toList();
    }

    private boolean exists(ClassFile.Member member) {
        ClassFile owner = find(member.owner()).orElseThrow();
        return (member.signature().startsWith("<init>") ? Stream.of(owner) : hierarchy(owner))
                .flatMap(type -> type.declared.entrySet().stream()
                        .filter(declared -> declared.getKey().startsWith(member.signature()))
                        .filter(declared -> type.name.startsWith("io/messagingfailure/")
                                || (declared.getValue() & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0))
                .findAny()
                .isPresent();
    }

    private Stream<String> unimplemented(ClassFile file) {
        if (file.isAbstract()) {
            return Stream.empty();
        }
        Map<String, Boolean> hasBody = new HashMap<>();
        hierarchy(file)
                .forEach(type -> type.declared.forEach((signature, flags) ->
                        hasBody.merge(signature, (flags & Opcodes.ACC_ABSTRACT) == 0, Boolean::logicalOr)));
        return hasBody.entrySet().stream()
                .filter(method -> !method.getValue())
                .map(method -> "a body for " + method.getKey());
    }

    private Stream<ClassFile> hierarchy(ClassFile file) {
        return Stream.concat(
                Stream.of(file),
                file.parents.stream().flatMap(parent -> find(parent).stream()).flatMap(this::hierarchy));
    }

    private Optional<ClassFile> find(String name) {
        return classes.computeIfAbsent(name, Linker::load);
    }

    private static Optional<ClassFile> load(String name) {
        try (InputStream bytes = Linker.class.getResourceAsStream("/" + name + ".class")) {
            return bytes == null ? Optional.empty() : Optional.of(new ClassFile(bytes.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
