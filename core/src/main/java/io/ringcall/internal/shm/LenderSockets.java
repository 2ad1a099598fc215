package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.link.SealedFiles;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Other processes' {@link LenderSocket}s, as seen from outside. Thread-safe; every method blocks.
 */
final class LenderSockets {
  /** How long a process that is dying may still listen, after its connections have ended. */
  private static final long DYING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long FILE_MILLIS = 2_000;

  private static final Set<Path> FOLDERS_TO_SWEEP_AGAIN = ConcurrentHashMap.newKeySet();

  private LenderSockets() {}

  /** For a server that is no neighbour of the buffer's owner. It closes the channel. */
  static FileChannel fetch(Path folder, BufferKey key) throws IOException {
    Path path = LenderSocket.pathOf(folder, key.owner());
    SealedFiles sealing = Sealing.FILES;
    if (sealing == null) {
      throw new IOException(
          "the caller's file is out of reach in /proc, and this server needs io.ringcall:ringcall-jni, on Linux, to ask for it");
    } else if (!isSocket(path)) {
      throw new IOException(
          "the caller's file is out of reach in /proc, and %s is missing; to make it, the device that allocates needs io.ringcall:ringcall-jni, this same dir, of at most 73 bytes, and the right to write to it"
              .formatted(path));
    }
    try (SocketChannel lender = connect(path)) {
      lender.write(key.toBytes());
      LenderSocket.awaitReadable(lender, FILE_MILLIS);
      FileChannel file = sealing.receive(lender);
      if (file == null) {
        throw new IOException("the caller has no such buffer");
      }
      return file;
    } catch (IOException e) {
      throw new IOException(path + " gave no file: " + Log.describe(e), e);
    }
  }

  /** Deletes the sockets of callers that have died, or are dying. It waits for none of them. */
  static void sweep(Path folder) {
    if (sweepOnce(folder) && FOLDERS_TO_SWEEP_AGAIN.add(folder)) {
      Runnable again =
          () -> {
            LockSupport.parkNanos(DYING_NANOS);
            FOLDERS_TO_SWEEP_AGAIN.remove(folder);
            // Whoever was turned away until now is owed the whole delay too.
            LockSupport.parkNanos(DYING_NANOS);
            sweepOnce(folder);
          };
      Threads.daemon("ringcall-sweep", again).start();
    }
  }

  /** Returns whether another process still listens. */
  private static boolean sweepOnce(Path folder) {
    boolean anyListens = false;
    Path own = LenderSocket.pathOf(folder, BufferKey.THIS_PROCESS);
    try (DirectoryStream<Path> all = Files.newDirectoryStream(folder, "*" + LenderSocket.SUFFIX)) {
      for (Path socket : all) {
        anyListens |= !socket.equals(own) && !deleteIfAbandoned(socket);
      }
    } catch (IOException | DirectoryIteratorException e) {
      Log.debug("could not look for abandoned sockets in " + folder + ": " + e);
    }
    return anyListens;
  }

  /** Returns false if its owner lives. */
  private static boolean deleteIfAbandoned(Path path) {
    try {
      if (isSocket(path)) {
        connect(path).close();
        return false;
      }
    } catch (ConnectException refused) {
      // In a sticky folder only its owner may.
      if (!path.toFile().delete()) {
        Log.debug("could not delete " + path);
      }
    } catch (IOException busy) {
      Log.debug("leaving " + path + ": " + busy);
    }
    return true;
  }

  // A frozen owner's backlog may be full, and a blocking connect would then wait for ever.
  private static SocketChannel connect(Path path) throws IOException {
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.configureBlocking(false);
      channel.connect(UnixDomainSocketAddress.of(path));
      return channel;
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  private static boolean isSocket(Path path) throws IOException {
    return Files.exists(path, NOFOLLOW_LINKS)
        && Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).isOther();
  }
}
