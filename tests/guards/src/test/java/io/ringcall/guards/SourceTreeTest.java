package io.ringcall.guards;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What class files cannot show: javac leaves out a package-info that has only a comment. */
class SourceTreeTest {
  @Test
  void everyPackageSaysWhatItHolds() throws IOException {
    // The benchmarks' modules share one package, which one of them describes.
    Map<String, Boolean> described = new TreeMap<>();
    for (Path file : sources()) {
      String name = file.getParent().toString().replaceFirst(".*/src/main/java/", "");
      described.merge(name, file.endsWith("package-info.java"), Boolean::logicalOr);
    }

    assertThat(described).containsKey("io/ringcall");
    assertThat(described.keySet())
        .as("packages without a package-info.java")
        .filteredOn(name -> !described.get(name))
        .isEmpty();
  }

  @Test
  void theGuardsSeeEveryLibraryOfTheBom() throws IOException {
    List<String> published = new ArrayList<>(artifactsIn("integrations/bom/pom.xml"));
    published.remove("ringcall-bom");

    assertThat(published).contains("ringcall-core").isSubsetOf(artifactsIn("tests/guards/pom.xml"));
  }

  private static List<String> artifactsIn(String pom) throws IOException {
    return Pattern.compile("<artifactId>(ringcall-[\\w-]+)")
        .matcher(Files.readString(Libraries.ROOT.resolve(pom)))
        .results()
        .map(artifact -> artifact.group(1))
        .toList();
  }

  /** The main Java files of every module. */
  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    Files.walkFileTree(
        Libraries.ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            // Other modules' builds may be changing their target folders.
            boolean skip = folder.endsWith("target") || folder.endsWith(".git");
            return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (file.toString().matches(".*/src/main/java/.+/.*\\.java")) {
              sources.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return sources;
  }
}
