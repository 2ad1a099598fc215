package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar and its launcher, as processes. */
class JarIT {
  @TempDir Path folder;

  @Test
  void theDemoCallsOverEveryTransport() throws IOException {
    try (Run demo = Run.jar("demo --millis 10")) {
      List<String> lines = demo.lines();
      for (String scheme : List.of("local", "shm", "tcp", "tls", "udp")) {
        assertThat(lines)
            .anyMatch(line -> line.matches(scheme + ":// +addThem\\(19, 23\\) = 42 .*median.*"));
      }
      assertThat(lines).anyMatch(line -> line.matches("roce:// +(addThem.*= 42|skipped: ).+"));
    }
  }

  @Test
  void servesAUsersClassUntilSigterm() throws IOException {
    String address = "shm://jar?timeout=1m&dir=" + folder;
    Path classes = Run.ROOT.resolve("cli/target/test-classes");
    try (Run service =
        Run.jar(
            "serve %s --class-path %s --class %s"
                .formatted(address, classes, Showcase.Greetings.class.getName()))) {
      service.awaitLine("listening on (shm://jar)");
      assertThat(Run.jar("call " + address + " greet you").lines()).containsExactly("hello, you");
      assertThat(Run.jar("call " + address + " crash").error(1)).contains("crash");
      assertThat(service.stop().succeeded().err().lines())
          .allMatch(line -> line.matches("\\d{4}-\\S+ [A-Z]+ .+"))
          .anyMatch(line -> line.matches(".* SEVERE .*IllegalStateException: out of order at .*"));
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void theLauncherBuildsOnlyWhatIsStale() throws IOException {
    Path checkout = folder.resolve("a checkout");
    for (String module : List.of("core", "jni", "transport-netty-tcp", "transport-roce", "cli")) {
      Files.createDirectories(checkout.resolve(module + "/src/main"));
      Files.createFile(checkout.resolve(module + "/pom.xml"));
    }
    Path pom = Files.createFile(checkout.resolve("pom.xml"));
    Path bin = Files.createDirectory(checkout.resolve("bin"));
    script(bin.resolve("ringcall"), Files.readString(Run.ROOT.resolve("bin/ringcall")));
    Files.createSymbolicLink(folder.resolve("linked"), Path.of("a checkout/bin/ringcall"));
    script(
        folder.resolve("mvn"),
        "#!/bin/sh\necho chatter\ncp '" + Run.JAR + "' cli/target/ringcall.jar.new\n");

    Run first = launch("-Xss1m -showversion");
    assertThat(first.succeeded().out()).matches("ringcall \\d\\S+\n");
    assertThat(first.err()).contains("building", "Runtime Environment");
    assertThat(launch("").lines()).hasSize(1);

    Files.setLastModifiedTime(pom, FileTime.from(Instant.now().plusSeconds(60)));
    script(folder.resolve("mvn"), "#!/bin/sh\necho '[ERROR] broken'\nexit 1\n");
    Run broken = launch("");
    assertThat(broken.status()).isEqualTo(1);
    assertThat(broken.out()).isEmpty();
    assertThat(broken.err()).contains("[ERROR] broken", "build.log");
  }

  private Run launch(String javaOptions) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("./linked", "--version").directory(folder.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", javaOptions);
    builder.environment().put("PATH", folder + File.pathSeparator + System.getenv("PATH"));
    return Run.process(builder);
  }

  private static void script(Path file, String text) throws IOException {
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }
}
