package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.link.SealedFiles;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The socket at which a process gives a sealed buffer's file to any server that sends its key. A
 * process has one in each folder, with a thread, for as long as it has buffers for the services
 * there. Thread-safe; every method blocks.
 */
final class LenderSocket {
  static final String SUFFIX = ".ringcall-lender";

  private static final String DRAFT_SUFFIX = ".ringcall-draft";
  private static final int BACKLOG = 1024;

  /** Short, as other servers wait meanwhile. A server sends its key as soon as it has connected. */
  private static final long KEY_MILLIS = 200;

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Also guards the fields of each. */
  private static final Map<Path, LenderSocket> BY_FOLDER = new HashMap<>();

  private final Path folder;
  private final Path path;
  private final SealedFiles sealing;
  private @Nullable ServerSocketChannel listening;
  private int buffers;

  private LenderSocket(Path folder, SealedFiles sealing) {
    this.folder = folder;
    this.path = pathOf(folder, BufferKey.THIS_PROCESS);
    this.sealing = sealing;
  }

  /** Keeps the folder's socket open, if it can be made, until the result is run. */
  static Runnable hold(Path folder, SealedFiles sealing) {
    synchronized (BY_FOLDER) {
      LenderSocket lender = BY_FOLDER.computeIfAbsent(folder, in -> new LenderSocket(in, sealing));
      lender.buffers++;
      lender.openIfMissing();
      return lender::release;
    }
  }

  /** For a new connection, as a service that has restarted may have been given a new folder. */
  static void restore(Path folder) {
    synchronized (BY_FOLDER) {
      LenderSocket lender = BY_FOLDER.get(folder);
      if (lender != null) {
        lender.openIfMissing();
      }
    }
  }

  private void openIfMissing() {
    if (listening != null && Files.exists(path, NOFOLLOW_LINKS)) {
      return;
    }
    Quietly.close(listening);
    listening = null;
    LenderSockets.sweep(folder);
    try {
      ServerSocketChannel socket = listen();
      listening = socket;
      Threads.daemon("ringcall-lender", () -> serve(socket)).start();
      path.toFile().deleteOnExit();
    } catch (IOException | IllegalStateException forbiddenOrExiting) {
      // Neighbours need no socket, and any other server warns that it has to copy.
      Log.debug("could not set " + path + " up: " + forbiddenOrExiting);
    }
  }

  // The socket gets its name only once it listens, or another process might sweep it away.
  private ServerSocketChannel listen() throws IOException {
    Path draft = folder.resolve(HexFormat.of().toHexDigits(BufferKey.THIS_PROCESS) + DRAFT_SUFFIX);
    ServerSocketChannel socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      socket.bind(UnixDomainSocketAddress.of(draft), BACKLOG);
      // The key guards a buffer, so a server of any user may ask.
      FileAccess.setMode(draft, PosixFilePermissions.fromString("rw-rw-rw-"));
      Files.move(draft, path, ATOMIC_MOVE);
      return socket;
    } catch (IOException e) {
      Quietly.close(socket);
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  private void release() {
    synchronized (BY_FOLDER) {
      if (--buffers == 0) {
        BY_FOLDER.remove(folder);
        if (listening != null) {
          ServiceFiles.delete(path);
          Quietly.close(listening);
        }
      }
    }
  }

  private void serve(ServerSocketChannel socket) {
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
    awaitReadable(server, KEY_MILLIS);
    if (server.read(request) < BufferKey.BYTES) {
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

  static void awaitReadable(SocketChannel channel, long millis) throws IOException {
    try (Selector selector = Selector.open()) {
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      if (selector.select(millis) == 0) {
        throw new IOException("nothing came within " + millis + " ms");
      }
    }
  }

  static Path pathOf(Path folder, long owner) {
    return folder.resolve(HexFormat.of().toHexDigits(owner) + SUFFIX);
  }
}
