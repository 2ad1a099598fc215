package io.ringcall.guards;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Released;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiConstructor;
import japicmp.model.JApiMethod;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.bytecode.AnnotationDefaultAttribute;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program written against the last release still links, and still compiles. */
class ReleasedApiTest {
  @TempDir Path scratch;

  @Test
  void nothingPublicOutsideAnInternalPackageHasBroken() throws IOException {
    List<Path> released;
    try (Stream<Path> jars = Files.list(Released.folder())) {
      released = jars.filter(jar -> jar.getFileName().toString().startsWith("ringcall-")).toList();
    }
    List<Path> current = Libraries.current().stream().map(this::asJar).toList();

    List<JApiClass> api = compare(released, current);

    assertThat(api)
        .map(JApiClass::getFullyQualifiedName)
        .contains("io.ringcall.client.Device", "io.ringcall.spring.RingcallClient");
    api.forEach(type -> type.getConstructors().removeIf(ReleasedApiTest::wasOutOfReach));
    List<JApiClass> broken = new ArrayList<>(api);
    broken.removeIf(
        type ->
            type.isBinaryCompatible() && (type.isSourceCompatible() || onlyGainedDefaults(type)));
    assertThat(broken).withFailMessage(() -> describe(broken)).isEmpty();
  }

  // japicmp leaves out the methods that no user could call, but not the constructors.
  private static boolean wasOutOfReach(JApiConstructor constructor) {
    return constructor
        .getOldConstructor()
        .filter(old -> (old.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0)
        .isPresent();
  }

  // japicmp takes any new element of an annotation for a break, even one with a default.
  private static boolean onlyGainedDefaults(JApiClass type) {
    return type.getNewClass().filter(CtClass::isAnnotation).isPresent()
        && type.getMethods().stream()
            .allMatch(element -> element.isSourceCompatible() || isNewWithDefault(element));
  }

  private static boolean isNewWithDefault(JApiMethod element) {
    return element.getOldMethod().isEmpty()
        && element
                .getNewMethod()
                .orElseThrow()
                .getMethodInfo()
                .getAttribute(AnnotationDefaultAttribute.tag)
            != null;
  }

  private static List<JApiClass> compare(List<Path> released, List<Path> current) {
    Options options = Options.newDefault();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.addExcludeFromArgument(Optional.of("*.internal"), false);
    JarArchiveComparatorOptions comparison = JarArchiveComparatorOptions.of(options);
    comparison.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    comparison.setOldClassPath(withDependencies(released));
    comparison.setNewClassPath(withDependencies(current));
    return new JarArchiveComparator(comparison).compare(archives(released), archives(current));
  }

  private static List<String> withDependencies(List<Path> jars) {
    return Stream.concat(jars.stream(), Libraries.others()).map(Path::toString).toList();
  }

  private static List<JApiCmpArchive> archives(List<Path> jars) {
    return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "")).toList();
  }

  private static String describe(List<JApiClass> broken) {
    Options options = Options.newDefault();
    options.setOutputOnlyModifications(true);
    return new StdoutOutputGenerator(options, new ArrayList<>(broken)).generate();
  }

  // Before the package phase a library is a folder, which japicmp cannot read.
  private Path asJar(Path library) {
    if (!Files.isDirectory(library)) {
      return library;
    }
    Path jar = scratch.resolve(library.getParent().getParent().getFileName() + ".jar");
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    String[] arguments = {"-c0f", jar.toString(), "-C", library.toString(), "io"};
    assertThat(tool.run(System.out, System.err, arguments)).isZero();
    return jar;
  }
}
