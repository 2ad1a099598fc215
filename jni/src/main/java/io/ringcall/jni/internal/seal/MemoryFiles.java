package io.ringcall.jni.internal.seal;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.link.SealedFiles;
import io.ringcall.jni.internal.PackedLibrary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Linux's memfd files, with their seals. Thread-safe. */
public final class MemoryFiles implements SealedFiles {
  /** Loads the library, and tries it, as a sandbox may forbid its system calls. */
  public MemoryFiles() throws IOException {
    if (!load()) {
      throw new IOException(
          "ringcall-jni has no library for %s on %s; it needs Linux, and a jar built there with a C compiler"
              .formatted(System.getProperty("os.name"), System.getProperty("os.arch")));
    }
    toChannel(createSealed("ringcall-trial", 1)).close();
  }

  private static boolean load() throws IOException {
    try {
      return new PackedLibrary("seal").load();
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new IOException(
          "cannot extract and load ringcall-jni's library in %s (%s); if that folder is read-only or mounted noexec, name another with -D%s"
              .formatted(PackedLibrary.folder(), e, PackedLibrary.FOLDER_PROPERTY),
          e);
    } catch (IllegalCallerException e) {
      throw new IOException(PackedLibrary.ACCESS_DENIED, e);
    }
  }

  @Override
  public FileChannel create(String name, long size) throws IOException {
    return toChannel(createSealed(name, size));
  }

  @Override
  public void send(FileChannel file, SocketChannel socket) throws IOException {
    sendFile(file, socket);
  }

  @Override
  public @Nullable FileChannel receive(SocketChannel socket) throws IOException {
    int descriptor = receiveSealed(socket);
    return descriptor < 0 ? null : toChannel(descriptor);
  }

  // The JDK cannot adopt a descriptor, but it can open the same file again.
  private static FileChannel toChannel(int descriptor) throws IOException {
    try {
      return FileChannel.open(Path.of("/proc/self/fd/" + descriptor), READ, WRITE);
    } finally {
      close(descriptor);
    }
  }

  private static native int createSealed(String name, long size) throws IOException;

  private static native void sendFile(FileChannel file, SocketChannel socket) throws IOException;

  /** Returns -1 if the peer sent no file. */
  private static native int receiveSealed(SocketChannel socket) throws IOException;

  private static native void close(int descriptor);
}
