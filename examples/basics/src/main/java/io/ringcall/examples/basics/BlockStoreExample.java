package io.ringcall.examples.basics;

import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/**
 * Keeps blocks in a file. The service reads and writes that file straight from and into the
 * caller's memory, so a block of any size takes no heap at either end.
 */
public final class BlockStoreExample {
  static final int BLOCK_BYTES = 16 << 20;

  public interface Blocks {
    void write(long position, SharedBuffer data) throws IOException;

    /** Returns the count of bytes read, which is less than the buffer's at the store's end. */
    int read(long position, @Out(keep = false) SharedBuffer into) throws IOException;
  }

  /** Plain methods run on the server's blocking pool, so they may wait for the disk. */
  record FileBlocks(FileChannel file) implements Blocks {
    @Override
    public void write(long position, SharedBuffer data) throws IOException {
      for (ByteBuffer bytes = data.bytes(); bytes.hasRemaining(); ) {
        file.write(bytes, position + bytes.position());
      }
    }

    @Override
    public int read(long position, SharedBuffer into) throws IOException {
      ByteBuffer bytes = into.bytes();
      while (bytes.hasRemaining() && file.read(bytes, position + bytes.position()) >= 0) {
        // The condition does the work.
      }
      return bytes.position();
    }
  }

  private BlockStoreExample() {}

  /** Takes an address, such as {@code shm://blocks}. */
  public static void main(String[] args) throws IOException {
    System.out.println(storeAndLoad(args.length > 0 ? args[0] : "tcp://127.0.0.1:0"));
  }

  static String storeAndLoad(String address) throws IOException {
    try (FileChannel file = openScratchFile();
        Server server =
            Server.bind(address, Service.of(Blocks.class, new FileBlocks(file)))
                .blockOptional()
                .orElseThrow();
        Device device = Device.at(server.address());
        SharedBuffer memory = device.allocate(2 * BLOCK_BYTES)) {
      SharedBuffer stored = memory.slice(0, BLOCK_BYTES);
      SharedBuffer loaded = memory.slice(BLOCK_BYTES, BLOCK_BYTES);
      for (ByteBuffer bytes = stored.bytes(); bytes.hasRemaining(); ) {
        bytes.putInt(bytes.position());
      }

      Blocks blocks = device.proxy(Blocks.class);
      blocks.write(0, stored);
      int count = blocks.read(0, loaded);

      return count
          + " bytes came back "
          + (loaded.bytes().equals(stored.bytes()) ? "intact" : "changed");
    }
  }

  private static FileChannel openScratchFile() throws IOException {
    return FileChannel.open(
        Files.createTempFile("blocks", null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }
}
