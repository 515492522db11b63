package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.BatchHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.core.type.filter.AbstractTypeHierarchyTraversingFilter;
import org.springframework.core.type.filter.TypeFilter;
import org.springframework.util.ClassUtils;

/** The classes that have a handler, whether or not they are beans. It reads class files, and loads only those classes. */
final class HandlerClasses {

    private static final TypeFilter HAS_HANDLER = new AbstractTypeHierarchyTraversingFilter(true, true) {
        @Override
        protected boolean matchSelf(MetadataReader reader) {
            AnnotationMetadata type = reader.getAnnotationMetadata();
            return type.isAnnotated(BatchHandler.class.getName())
                    || type.hasAnnotatedMethods(BatchHandler.class.getName());
        }

        @Override
        protected @Nullable Boolean matchSuperClass(String name) {
            return isFramework(name) ? Boolean.FALSE : null;
        }

        @Override
        protected @Nullable Boolean matchInterface(String name) {
            return matchSuperClass(name);
        }
    };

    private final PathMatchingResourcePatternResolver files;
    private final MetadataReaderFactory readers;
    private final Map<String, List<Class<?>>> byPackage = new HashMap<>();

    HandlerClasses(@Nullable ClassLoader classLoader) {
        this.files = new PathMatchingResourcePatternResolver(classLoader);
        this.readers = new SimpleMetadataReaderFactory(files);
    }

    static boolean isFramework(String className) {
        return className.startsWith("java.") || className.startsWith("org.springframework.");
    }

    /** Those in the package and below it. For the unnamed package, below would be the whole class path. */
    List<Class<?>> in(String packageName) {
        return byPackage.computeIfAbsent(
                packageName, name -> read(name.isEmpty() ? "*.class" : name.replace('.', '/') + "/**/*.class"));
    }

    private List<Class<?>> read(String pattern) {
        List<Class<?>> found = new ArrayList<>();
        try {
            for (Resource file : files.getResources("classpath*:" + pattern)) {
                addIfHandler(file, found);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    private void addIfHandler(Resource file, List<Class<?>> found) {
        try {
            MetadataReader reader = readers.getMetadataReader(file);
            if (reader.getClassMetadata().isConcrete() && HAS_HANDLER.match(reader, readers)) {
                found.add(ClassUtils.forName(reader.getClassMetadata().getClassName(), files.getClassLoader()));
            }
        } catch (IOException | ClassNotFoundException | LinkageError | TypeNotPresentException e) {
            // A class that this JVM cannot load is no bean's class.
        }
    }
}
