package io.ringcall.jni.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each case loads the classes afresh, since a class loader keeps the shim that it has loaded. */
class ShimLoaderTest {
  private static final String RESOURCE =
      "META-INF/native/libringcall-verbs-" + System.getProperty("os.arch") + ".so";
  private static final URL CLASSES =
      Verbs.class.getProtectionDomain().getCodeSource().getLocation();
  private static final String LOADED = "lockedMemoryLimit=OptionalLong[";

  @TempDir Path folder;

  @AfterEach
  void clearProperties() {
    System.clearProperty(ShimLoader.SHIM_PROPERTY);
    System.clearProperty(PackedLibrary.FOLDER_PROPERTY);
    System.clearProperty(ShimLoader.LIBRARY_PROPERTY);
    System.clearProperty(ShimLoader.MANAGER_PROPERTY);
  }

  @Test
  void aJarWithNoShimSaysHowToBuildOne() throws Exception {
    ClassLoader withoutShim =
        new URLClassLoader(new URL[] {CLASSES}, ClassLoader.getPlatformClassLoader()) {
          @Override
          public URL findResource(String name) {
            return null;
          }
        };
    assertThat(report(withoutShim))
        .contains("no RDMA shim for", System.getProperty("os.arch"), "libibverbs-dev");
  }

  @Test
  void twoClassLoadersEachGetTheShimAndLeaveNoFile() throws Exception {
    assumeShim();
    System.setProperty(PackedLibrary.FOLDER_PROPERTY, folder.toString());
    assertThat(report(freshLoader())).contains(LOADED);
    assertThat(report(freshLoader())).contains(LOADED);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aFolderThatCannotBeUsedIsNamedAndTheOverrideMendsIt() throws Exception {
    assumeShim();
    Path unusable = Files.createFile(folder.resolve("file")).resolve("below");
    System.setProperty(PackedLibrary.FOLDER_PROPERTY, unusable.toString());
    ClassLoader loader = freshLoader();
    assertThat(report(loader)).contains(unusable.toString(), "noexec", "-Dringcall.jni.dir");
    System.setProperty(PackedLibrary.FOLDER_PROPERTY, folder.toString());
    assertThat(report(loader)).contains(LOADED);
  }

  @ParameterizedTest
  @CsvSource({"libibverbs-absent.so.1,No such file", "libm.so.6,has no ibv_get_device_list"})
  void aLibraryThatIsMissingOrWrongIsNamed(String library, String reason) throws Exception {
    assumeShim();
    System.setProperty(ShimLoader.LIBRARY_PROPERTY, library);
    assertThat(report(freshLoader()))
        .contains("cannot open " + library, reason, "ibverbs-providers");
  }

  @ParameterizedTest
  @CsvSource({
    "Layout_ABI \\d+L,Layout_ABI 999L,has ABI 999",
    "(?=#include <jni.h>),'#define Java_io_ringcall_jni_internal_NativeShim_abi Java_elsewhere_abi\n',must not relocate"
  })
  void aShimForOtherClassesIsRefused(String pattern, String replacement, String error)
      throws Exception {
    assumeShim();
    Path module = Path.of(System.getProperty("ringcall.root"), "jni");
    try (Stream<Path> headers = Files.list(module.resolve("target/headers"))) {
      for (Path header : headers.toList()) {
        Files.writeString(
            folder.resolve(header.getFileName()),
            Files.readString(header).replaceAll(pattern, replacement));
      }
    }
    String shim = folder.resolve("other.so").toString();
    run(
        "sh",
        module.resolve("src/main/c/build.sh").toString(),
        System.getProperty("java.home"),
        folder.toString(),
        shim,
        "-O0");
    System.setProperty(ShimLoader.SHIM_PROPERTY, shim);
    assertThat(report(freshLoader())).contains(error);
  }

  @Test
  void theShimNeedsNoGlibcNewerThanThatOfRhel7() throws Exception {
    assumeShim();
    try (InputStream shim = Verbs.class.getClassLoader().getResourceAsStream(RESOURCE)) {
      String bytes = new String(shim.readAllBytes(), StandardCharsets.ISO_8859_1);
      assertThat(Pattern.compile("GLIBC_2\\.(\\d+)").matcher(bytes).results())
          .allSatisfy(
              version -> assertThat(Integer.parseInt(version.group(1))).isLessThanOrEqualTo(17));
    }
  }

  @Test
  void librdmacmIsNotLoadedWithTheShimAndItsAbsenceIsNamed() throws Exception {
    assumeShim();
    Verbs verbs = Verbs.system();
    assertThat(Files.readString(Path.of("/proc/self/maps")))
        .contains("libibverbs")
        .doesNotContain("librdmacm");
    System.setProperty(ShimLoader.MANAGER_PROPERTY, "librdmacm-absent.so.1");
    assertThatThrownBy(verbs::connectionManager)
        .hasMessageContainingAll("iWARP needs librdmacm-absent.so.1", "librdmacm1");
  }

  @Test
  void theShimLeavesTheJvmsSignalHandlersAlone() throws Exception {
    assumeShim();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String output =
        run(
            java,
            "-Xcheck:jni",
            "-Xmx32m",
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Faults.class.getName());
    assertThat(output).contains("true 200000").doesNotContainIgnoringCase("warning");
  }

  /** Compiled null checks and safepoints both work by signals. */
  static final class Faults {
    private static volatile String nothing;

    public static void main(String[] arguments) {
      boolean loaded = RdmaReport.inspect().hasLibrary();
      int caught = 0;
      for (int i = 0; i < 200_000; i++) {
        try {
          caught += nothing.length();
        } catch (NullPointerException expected) {
          caught++;
        }
        if (i % 20_000 == 0) {
          System.gc();
        }
      }
      System.out.println(loaded + " " + caught);
    }
  }

  private static void assumeShim() {
    assumeTrue(Verbs.class.getClassLoader().getResource(RESOURCE) != null, "built with no shim");
  }

  private static ClassLoader freshLoader() {
    return new URLClassLoader(new URL[] {CLASSES}, ClassLoader.getPlatformClassLoader());
  }

  private static String report(ClassLoader loader) throws Exception {
    return loader
        .loadClass(RdmaReport.class.getName())
        .getMethod("inspect")
        .invoke(null)
        .toString();
  }

  private static String run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
