package io.ringcall.internal.link;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Files in memory whose size nobody can change, and their passing between processes. The JDK has
 * neither, so ringcall-jni provides them as a service. Thread-safe. Whoever gets a channel closes
 * it.
 */
public interface SealedFiles {
  /** Makes a file of zeros that is in no folder. The name shows only in {@code /proc}. */
  FileChannel create(String name, long size) throws IOException;

  /** Sends an open file over a Unix socket, without waiting. Both must stay open meanwhile. */
  void send(FileChannel file, SocketChannel socket) throws IOException;

  /**
   * Takes a file from a Unix socket that is readable, and refuses one that could be truncated.
   *
   * @return null if the peer sent none
   */
  @Nullable FileChannel receive(SocketChannel socket) throws IOException;
}
