package io.messagingfailure.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The application's classes in an archive for class data sharing, which shortens each of a run's many starts. */
final class ClassArchive {

    static final Path FILE = Application.JAR.resolveSibling("application.jsa");

    private ClassArchive() {}

    /** Unless the archive is newer than the jars, records it from an application that handles a few records. */
    static void ensure(Servers servers) throws IOException {
        try (FileChannel lock = FileChannel.open(FILE.resolveSibling("application.lock"), CREATE, WRITE)) {
            lock.lock();
            recordIfStale(servers);
        }
    }

    private static void recordIfStale(Servers servers) throws IOException {
        try (Stream<Path> libraries = Files.list(Application.JAR.resolveSibling("lib"))) {
            long archived = FILE.toFile().lastModified();
            if (Stream.concat(libraries, Stream.of(Application.JAR))
                    .map(Path::toFile)
                    .mapToLong(File::lastModified)
                    .allMatch(built -> built < archived)) {
                return;
            }
        }
        Progress.say("Archiving the application's classes");
        try (Scenario scenario = new Scenario(servers, "archive", Workload.mixed(200, 0, new Random(0)), 1)) {
            scenario.topic().sendAll();
            Application application =
                    scenario.application("app", List.of("-XX:ArchiveClassesAtExit=" + FILE, "-Xlog:cds*=off"));
            application.start();
            scenario.finish(application::requireAlive);
        }
    }
}
