package io.ringcall.jni.internal;

import io.ringcall.jni.internal.VerbsException.Problem;
import java.io.IOException;
import java.nio.file.Path;

/** Loads the shim into this class loader, and libibverbs behind it. Its caller holds a lock. */
final class ShimLoader {
  /** A shim to load in place of the one in the jar. */
  static final String SHIM_PROPERTY = "ringcall.jni.path";

  /** A library to open in place of libibverbs. */
  static final String LIBRARY_PROPERTY = "ringcall.verbs.library";

  /** A library to open in place of librdmacm. */
  static final String MANAGER_PROPERTY = "ringcall.rdmacm.library";

  private boolean loaded;

  Shim load() throws VerbsException {
    if (!loaded) {
      String given = System.getProperty(SHIM_PROPERTY);
      if (given == null) {
        loadFromJar();
      } else {
        loadGiven(Path.of(given).toAbsolutePath());
      }
      loaded = true;
    }
    NativeShim shim = new NativeShim();
    checkAbi(shim);
    String library = System.getProperty(LIBRARY_PROPERTY, "libibverbs.so.1");
    String error = shim.openLibrary(library);
    if (error != null) {
      throw new VerbsException(
          Problem.NO_LIBRARY,
          "cannot open %s (%s); install libibverbs and its providers (Debian: libibverbs1 ibverbs-providers), or name it with -D%s"
              .formatted(library, error, LIBRARY_PROPERTY));
    }
    return shim;
  }

  static ConnectionManager loadConnectionManager() throws VerbsException {
    NativeConnectionManager manager = new NativeConnectionManager();
    String library = System.getProperty(MANAGER_PROPERTY, "librdmacm.so.1");
    String error = manager.openLibrary(library);
    if (error != null) {
      throw new VerbsException(
          Problem.NO_LIBRARY,
          "iWARP needs %s, which cannot be opened (%s); install it (Debian: librdmacm1), or name it with -D%s"
              .formatted(library, error, MANAGER_PROPERTY));
    }
    return manager;
  }

  private static void loadGiven(Path file) throws VerbsException {
    try {
      System.load(file.toString());
    } catch (UnsatisfiedLinkError | IllegalCallerException e) {
      throw new VerbsException(
          Problem.CANNOT_LOAD_SHIM,
          "cannot load the RDMA shim %s, named by -D%s: %s"
              .formatted(file, SHIM_PROPERTY, e.getMessage()),
          e);
    }
  }

  private static void loadFromJar() throws VerbsException {
    try {
      if (new PackedLibrary("verbs").load()) {
        return;
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      String remedy =
          String.valueOf(e.getMessage()).matches("(?s).*(GLIBC_|libc\\.so|libdl\\.so).*")
              ? "it was built for another C library, so build ringcall-jni on this system, or name a shim that was with -D"
                  + SHIM_PROPERTY
              : "if that folder is read-only or mounted noexec, name another with -D"
                  + PackedLibrary.FOLDER_PROPERTY;
      throw new VerbsException(
          Problem.CANNOT_LOAD_SHIM,
          "cannot extract and load the RDMA shim in %s (%s); %s"
              .formatted(PackedLibrary.folder(), e, remedy),
          e);
    } catch (IllegalCallerException e) {
      throw new VerbsException(Problem.CANNOT_LOAD_SHIM, PackedLibrary.ACCESS_DENIED, e);
    }
    throw new VerbsException(
        Problem.NO_SHIM,
        "ringcall-jni has no RDMA shim for %s on %s; RDMA needs Linux, and a jar built there with a C compiler and the libibverbs headers (Debian: gcc libibverbs-dev)"
            .formatted(System.getProperty("os.name"), System.getProperty("os.arch")));
  }

  private static void checkAbi(NativeShim shim) throws VerbsException {
    int abi;
    try {
      abi = shim.abi();
    } catch (UnsatisfiedLinkError e) {
      throw new VerbsException(
          Problem.CANNOT_LOAD_SHIM,
          "the RDMA shim does not serve %s; a shaded jar must not relocate that package"
              .formatted(NativeShim.class.getName()),
          e);
    }
    if (abi != ShimLayout.ABI) {
      throw new VerbsException(
          Problem.CANNOT_LOAD_SHIM,
          "the RDMA shim has ABI %d, and these classes need %d; look for a second version of ringcall-jni on the class path, or a stale -D%s"
              .formatted(abi, ShimLayout.ABI, SHIM_PROPERTY));
    }
  }
}
