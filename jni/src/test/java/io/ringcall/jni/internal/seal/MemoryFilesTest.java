package io.ringcall.jni.internal.seal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryFilesTest {
  private static final String RESOURCE =
      "META-INF/native/libringcall-seal-" + System.getProperty("os.arch") + ".so";
  private static final int SIZE = 8192;

  @TempDir Path folder;
  private MemoryFiles files;
  private SocketChannel sender;
  private SocketChannel receiver;

  @BeforeEach
  void connect() throws IOException {
    assumeTrue(MemoryFiles.class.getResource("/" + RESOURCE) != null, "built with no library");
    files = new MemoryFiles();
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      listener.bind(UnixDomainSocketAddress.of(folder.resolve("s")));
      sender = SocketChannel.open(listener.getLocalAddress());
      receiver = listener.accept();
      Files.delete(folder.resolve("s"));
    }
  }

  @AfterEach
  void disconnect() throws IOException {
    if (sender != null) {
      sender.close();
      receiver.close();
    }
  }

  @Test
  void aFileThatIsSentHasTheSamePagesAndNeitherEndCanResizeIt() throws IOException {
    try (FileChannel made = files.create("test", SIZE)) {
      files.send(made, sender);
      try (FileChannel taken = files.receive(receiver)) {
        made.map(MapMode.READ_WRITE, 0, SIZE).put(SIZE - 1, (byte) 7);

        assertThat(taken.map(MapMode.READ_WRITE, 0, SIZE).get(SIZE - 1)).isEqualTo((byte) 7);
        assertThatIOException().isThrownBy(() -> made.truncate(0));
        assertThatIOException().isThrownBy(() -> taken.truncate(SIZE - 1));
        assertThatIOException().isThrownBy(() -> taken.write(ByteBuffer.allocate(1), SIZE));
      }
    }
  }

  @Test
  void aFileThatIsNotSealedIsRefusedAndClosed() throws IOException {
    Path path = folder.resolve("plain");
    try (FileChannel plain = FileChannel.open(path, CREATE, WRITE)) {
      files.send(plain, sender);
    }

    assertThatIOException().isThrownBy(() -> files.receive(receiver)).withMessageContaining("seal");
    assertThat(new File("/proc/self/fd").listFiles())
        .noneMatch(descriptor -> leadsTo(descriptor.toPath(), path));
  }

  @Test
  void aPeerThatSendsNoFileGivesNone() throws IOException {
    sender.write(ByteBuffer.allocate(1));
    assertThat(files.receive(receiver)).isNull();
    sender.close();
    assertThat(files.receive(receiver)).isNull();
  }

  @Test
  void aCallThatFailsSaysWhy() throws IOException {
    assertThatIOException().isThrownBy(() -> files.create("test", -1)).withMessageContaining("ftr");
    assertThatIOException().isThrownBy(() -> files.receive(receiver)).withMessageContaining("recv");
    FileChannel made = files.create("test", SIZE);
    receiver.close();
    assertThatIOException()
        .isThrownBy(() -> files.send(made, sender))
        .withMessageContaining("sendmsg");
    made.close();
    assertThatIOException()
        .isThrownBy(() -> files.send(made, sender))
        .withMessageContaining("closed");
  }

  @Test
  void theCasesAbovePassUnderAddressSanitizerAndTheChecksOfJni() throws Exception {
    Path module = Path.of(System.getProperty("ringcall.root"), "jni");
    String home = System.getProperty("java.home");
    String sanitizer = run(Map.of(), "cc", "-print-file-name=libasan.so").strip();
    assumeTrue(Files.exists(Path.of(sanitizer)), "the compiler has no AddressSanitizer");
    run(
        Map.of(),
        "sh",
        module.resolve("src/main/c/seal/build.sh").toString(),
        home,
        module.resolve("target/headers").toString(),
        folder.resolve(RESOURCE).toString(),
        "-fsanitize=address");

    String output =
        run(
            Map.of("LD_PRELOAD", sanitizer, "ASAN_OPTIONS", "handle_segv=0:detect_leaks=0"),
            home + "/bin/java",
            "-Xcheck:jni",
            "-Xmx64m",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            folder + File.pathSeparator + System.getProperty("java.class.path"),
            Tour.class.getName(),
            folder.toString());

    assertThat(output).isEqualTo("passed");
  }

  /** Runs the other cases in a JVM of its own. */
  static final class Tour {
    private interface Case {
      void run() throws IOException;
    }

    public static void main(String[] arguments) throws IOException {
      MemoryFilesTest test = new MemoryFilesTest();
      test.folder = Path.of(arguments[0]);
      Case[] cases = {
        test::aFileThatIsSentHasTheSamePagesAndNeitherEndCanResizeIt,
        test::aFileThatIsNotSealedIsRefusedAndClosed,
        test::aPeerThatSendsNoFileGivesNone,
        test::aCallThatFailsSaysWhy
      };
      for (Case one : cases) {
        test.connect();
        one.run();
        test.disconnect();
      }
      System.out.print("passed");
    }
  }

  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.isSameFile(descriptor, file);
    } catch (IOException closed) {
      return false;
    }
  }

  private static String run(Map<String, String> environment, String... command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
