package io.ringcall.guards;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** This module's class path, which Maven fills with jars or with folders of classes. */
final class Libraries {
  static final Path ROOT =
      Path.of(System.getProperty("ringcall.root")).toAbsolutePath().normalize();

  private Libraries() {}

  /** Ringcall's libraries, without their tests. */
  static List<Path> current() {
    List<Path> libraries =
        classPath()
            .filter(Libraries::isOurs)
            .filter(
                entry -> !entry.getFileName().toString().matches("test-classes|.*-tests?(\\.jar)?"))
            .filter(entry -> !entry.startsWith(ROOT.resolve("tests")))
            .toList();
    assertThat(libraries).as("the libraries; build them in the same run, with -am").isNotEmpty();
    return libraries;
  }

  /** What the libraries depend on. */
  static Stream<Path> others() {
    return classPath().filter(entry -> !isOurs(entry));
  }

  private static boolean isOurs(Path entry) {
    return entry.startsWith(ROOT) && entry.getParent().endsWith("target");
  }

  private static Stream<Path> classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator)).map(Path::of);
  }
}
