package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.link.SealedFiles;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The socket at which a process gives a sealed buffer's file to any server that sends its key. A
 * process has one in each folder, with a thread, for as long as it has buffers for the services
 * there. Thread-safe; every method blocks.
 */
final class LenderSocket {
  private static final String SUFFIX = ".ringcall-lender";
  private static final int BACKLOG = 1024;
  private static final long PATIENCE_MILLIS = 2_000;
  private static final long DYING_MILLIS = 200;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Also guards each socket's count of buffers. */
  private static final Map<Path, LenderSocket> BY_FOLDER = new HashMap<>();

  private final Path folder;
  private final ServerSocketChannel socket;
  private final SealedFiles sealing;
  private int buffers;

  private LenderSocket(Path folder, ServerSocketChannel socket, SealedFiles sealing) {
    this.folder = folder;
    this.socket = socket;
    this.sealing = sealing;
  }

  /** Keeps the folder's socket open, if it can be made, until the result is run. */
  static Runnable hold(Path folder, FileAccess access, SealedFiles sealing) {
    synchronized (BY_FOLDER) {
      try {
        LenderSocket lender = BY_FOLDER.get(folder);
        if (lender == null) {
          sweep(folder);
          lender = new LenderSocket(folder, listen(folder, access), sealing);
          BY_FOLDER.put(folder, lender);
          Threads.daemon("ringcall-lender", lender::serve).start();
        } else if (access.group() != null) {
          access.grant(pathOf(folder, BufferKey.THIS_PROCESS));
        }
        lender.buffers++;
        return lender::release;
      } catch (IOException e) {
        // Neighbours need no socket, and any other server logs that it has to copy.
        Log.debug("no socket for shared buffers can be made in " + folder + ": " + e);
        return () -> {};
      }
    }
  }

  // The socket gets its name only once it listens, or another process might sweep it away.
  private static ServerSocketChannel listen(Path folder, FileAccess access) throws IOException {
    Path path = pathOf(folder, BufferKey.THIS_PROCESS);
    Path draft = path.resolveSibling(path.getFileName().toString().replace("-lender", "-unborn"));
    ServerSocketChannel socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      socket.bind(UnixDomainSocketAddress.of(draft), BACKLOG);
      access.grant(draft);
      Files.move(draft, path, ATOMIC_MOVE);
      deleteOnExit(path);
      return socket;
    } catch (IOException e) {
      Quietly.close(socket);
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  private static void deleteOnExit(Path path) {
    try {
      path.toFile().deleteOnExit();
    } catch (IllegalStateException exiting) {
      Log.debug("leaving " + path + " to the next sweep");
    }
  }

  private void release() {
    synchronized (BY_FOLDER) {
      if (--buffers == 0) {
        BY_FOLDER.remove(folder);
        ServiceFiles.delete(pathOf(folder, BufferKey.THIS_PROCESS));
        Quietly.close(socket);
      }
    }
  }

  private void serve() {
    while (socket.isOpen()) {
      try (SocketChannel server = socket.accept()) {
        answer(server);
      } catch (IOException | OutOfMemoryError e) {
        Log.debug("a server did not get a shared buffer in " + folder + ": " + e);
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private void answer(SocketChannel server) throws IOException {
    ByteBuffer request = ByteBuffer.allocate(BufferKey.BYTES);
    if (!awaitReadable(server, PATIENCE_MILLIS) || server.read(request) < BufferKey.BYTES) {
      return;
    }
    BufferFile file = BufferFile.share(BufferKey.of(request.flip()));
    if (file != null) {
      try {
        sealing.send(file.channel, server);
      } finally {
        file.close();
      }
    }
  }

  /** For a server that is no neighbour of the buffer's owner. It closes the channel. */
  static FileChannel fetch(Path folder, BufferKey key) throws IOException {
    Path path = pathOf(folder, key.owner());
    SealedFiles sealing = Sealing.FILES;
    if (sealing == null || !isSocket(path)) {
      throw new IOException(
          "the caller seems to be another user or container, and %s; in place, both ends need io.ringcall:ringcall-jni on Linux, and the caller the right to write to %s (dir)"
              .formatted(sealing == null ? "this end cannot seal" : "has no socket", folder));
    }
    try (SocketChannel lender = connect(path)) {
      lender.write(key.toBytes());
      if (!awaitReadable(lender, PATIENCE_MILLIS)) {
        throw new IOException("no answer came within " + PATIENCE_MILLIS + " ms");
      }
      FileChannel file = sealing.receive(lender);
      if (file == null) {
        throw new IOException("the caller has no such buffer");
      }
      return file;
    } catch (BindException forbidden) {
      throw new IOException(
          "this user may not open %s; set option group at the caller too".formatted(path),
          forbidden);
    } catch (IOException e) {
      throw new IOException(path + " gave no file: " + Log.describe(e), e);
    }
  }

  /** Deletes the sockets of callers that have died. */
  static void sweep(Path folder) {
    try (DirectoryStream<Path> sockets = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
      sockets.forEach(LenderSocket::deleteIfAbandoned);
    } catch (IOException | DirectoryIteratorException e) {
      Log.debug("could not look for abandoned sockets in " + folder + ": " + e);
    }
  }

  private static void deleteIfAbandoned(Path path) {
    try {
      if (isSocket(path)) {
        // A process that is dying may still listen, just after its connections have ended.
        try (SocketChannel probe = connect(path)) {
          awaitReadable(probe.shutdownOutput(), DYING_MILLIS);
        }
        connect(path).close();
      }
    } catch (ConnectException refused) {
      ServiceFiles.delete(path);
    } catch (IOException busyOrAnothers) {
      Log.debug("leaving " + path + ": " + busyOrAnothers);
    }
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

  private static boolean awaitReadable(SocketChannel channel, long millis) throws IOException {
    try (Selector selector = Selector.open()) {
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      return selector.select(millis) > 0;
    }
  }

  private static boolean isSocket(Path path) throws IOException {
    return Files.exists(path, NOFOLLOW_LINKS)
        && Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).isOther();
  }

  private static Path pathOf(Path folder, long owner) {
    return folder.resolve(HexFormat.of().toHexDigits(owner) + SUFFIX);
  }
}
