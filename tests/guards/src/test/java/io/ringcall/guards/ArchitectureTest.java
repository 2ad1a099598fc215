package io.ringcall.guards;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.library.Architectures;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The arrows between the libraries' packages. */
class ArchitectureTest {
  private record Layer(String name, List<String> suffixes) {
    Layer(String name, String... suffixes) {
      this(name, List.of(suffixes));
    }
  }

  /** From the top. A package may use its own layer and those below it. */
  private static final List<Layer> LAYERS =
      List.of(
          new Layer(
              "integrations",
              ".spring..",
              ".micrometer..",
              ".testkit..",
              ".grpc..",
              ".kotlin..",
              ".jackson.."),
          new Layer("users of both ends", ".cudaq", ".internal.cudaq", ".roce.."),
          new Layer("ends", ".client", ".server"),
          new Layer("the caller beneath Reactor", ".internal.caller"),
          new Layer("parts of an end", ".internal.replica", ".internal.service"),
          new Layer("shared buffers", ".internal.buffer"),
          new Layer("flow", ".internal.flow"),
          new Layer("dialect", ".internal.dialect"),
          new Layer("registry", ".internal.transport"),
          new Layer(
              "transports",
              ".internal.shm",
              ".internal.udp",
              ".internal.select",
              ".tcp..",
              ".jni.internal.seal"),
          new Layer("link", ".internal.link"),
          new Layer("config", ".internal.config"),
          new Layer("loop and payload", ".internal.loop", ".internal.payload.."),
          new Layer("reflection", ".internal.types"),
          new Layer("helpers", ".internal"),
          new Layer("shared API", ""),
          new Layer("base", ".internal.hook", ".internal.wire", ".jni.internal"));

  private static final Pattern WALL_CLOCK =
      Pattern.compile(
          "java.lang.System.currentTimeMillis.*|java.util.Date.<init>\\(\\)|java.util.Calendar.getInstance.*"
              + "|java.time.(\\w+\\.now\\(|Clock.system|Clock.tick|InstantSource.system).*");

  private static final JavaClasses LIBRARIES =
      new ClassFileImporter()
          .importLocations(
              Libraries.current().stream().map(Path::toUri).map(Location::of).toList());

  @Test
  void everyPackageHasALayer() {
    classes()
        .should()
        .resideInAnyPackage(
            packages(
                LAYERS.stream().flatMap(layer -> layer.suffixes.stream()).toArray(String[]::new)))
        .as("a new package gets its place in ArchitectureTest.LAYERS")
        .check(LIBRARIES);
  }

  @Test
  void noArrowPointsUp() {
    LayeredArchitecture rule =
        Architectures.layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (Layer layer : LAYERS) {
      rule = rule.layer(layer.name).definedBy(packages(layer.suffixes.toArray(String[]::new)));
    }
    rule = rule.whereLayer(LAYERS.get(0).name).mayNotBeAccessedByAnyLayer();
    for (int depth = 1; depth < LAYERS.size(); depth++) {
      String[] above = LAYERS.stream().limit(depth).map(Layer::name).toArray(String[]::new);
      rule = rule.whereLayer(LAYERS.get(depth).name).mayOnlyBeAccessedByLayers(above);
    }
    rule.withOptionalLayers(true).as("arrows point down ArchitectureTest.LAYERS").check(LIBRARIES);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(LIBRARIES);
  }

  @Test
  void onlyTheRegistryNamesTheBuiltInTransports() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(".internal.shm", ".internal.udp", ".internal.transport"))
        .should()
        .dependOnClassesThat(resideInAnyPackage(packages(".internal.shm", ".internal.udp")))
        .check(LIBRARIES);
  }

  @Test
  void onlyTheCheckOfCertificatesReadsTheWallClock() {
    noClasses()
        .that()
        .doNotHaveFullyQualifiedName("io.ringcall.tcp.internal.TlsSession")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "the target reads the wall clock",
                (JavaAccess<?> access) ->
                    WALL_CLOCK.matcher(access.getTarget().getFullName()).matches()))
        .because("a clock that is set must not move a deadline")
        .check(LIBRARIES);
  }

  private static String[] packages(String... suffixes) {
    return Stream.of(suffixes).map(suffix -> "io.ringcall" + suffix).toArray(String[]::new);
  }
}
