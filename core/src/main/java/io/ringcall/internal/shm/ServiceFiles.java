package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.Endpoint;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** The files that one name has in its folder. */
record ServiceFiles(Path folder, String name) {
  private static final String LOCK_SUFFIX = ".ringcall-lock";
  private static final String SOCKET_SUFFIX = ".ringcall";
  private static final String RINGS_INFIX = ".ringcall-";
  // The JDK leaves two bytes of sun_path unused.
  private static final int MAX_SOCKET_PATH_BYTES =
      System.getProperty("os.name", "").equals("Linux") ? 106 : 102;

  /** Blocks. Makes nothing. */
  static ServiceFiles of(Endpoint endpoint) throws IOException {
    ServiceFiles files =
        new ServiceFiles(ServiceFolder.find(endpoint.settings()), endpoint.address().host());
    int length = files.socket().toString().getBytes(StandardCharsets.UTF_8).length;
    if (length > MAX_SOCKET_PATH_BYTES) {
      throw new UnusableException(
          "the socket path %s is too long: it has %d bytes, and the system allows %d; shorten the name or option dir"
              .formatted(files.socket(), length, MAX_SOCKET_PATH_BYTES));
    }
    return files;
  }

  /** The names that have a lock file, whether or not their servers live. Blocks. */
  static List<ServiceFiles> allIn(Path folder) throws IOException {
    List<ServiceFiles> all = new ArrayList<>();
    try (DirectoryStream<Path> locks = Files.newDirectoryStream(folder, "?*" + LOCK_SUFFIX)) {
      for (Path lock : locks) {
        String file = lock.getFileName().toString();
        all.add(new ServiceFiles(folder, file.substring(0, file.length() - LOCK_SUFFIX.length())));
      }
    }
    return all;
  }

  Path socket() {
    return folder.resolve(name + SOCKET_SUFFIX);
  }

  Path lock() {
    return folder.resolve(name + LOCK_SUFFIX);
  }

  Path rings(long token) {
    return folder.resolve(name + RINGS_INFIX + HexFormat.of().toHexDigits(token));
  }

  /** Only for the holder of the lock. Blocks. */
  void deleteSocketAndRings() throws IOException {
    Files.deleteIfExists(socket());
    LenderSockets.sweep(folder);
    Pattern rings = Pattern.compile(Pattern.quote(name + RINGS_INFIX) + "[0-9a-f]{16}");
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(
            folder, path -> rings.matcher(path.getFileName().toString()).matches())) {
      found.forEach(ServiceFiles::delete);
    }
  }

  static void delete(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      Log.warn("could not delete " + path + "; the next server in its folder will try: " + e);
    }
  }
}
