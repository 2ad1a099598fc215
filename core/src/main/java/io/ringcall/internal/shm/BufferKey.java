package io.ringcall.internal.shm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.UUID;

/**
 * What a service must know to reach a buffer's file.
 *
 * @param owner the same for all the buffers of a process: its id, above some random bits
 * @param secret known only to those who were lent the buffer
 */
record BufferKey(long owner, long secret) {
  static final int BYTES = 2 * Long.BYTES;

  private static final int RANDOM_BITS = 40;
  private static final SecureRandom RANDOM = new SecureRandom();

  static final long THIS_PROCESS =
      ProcessHandle.current().pid() << RANDOM_BITS | RANDOM.nextLong(1L << RANDOM_BITS);

  static BufferKey next() {
    return new BufferKey(THIS_PROCESS, RANDOM.nextLong());
  }

  static BufferKey of(UUID words) {
    return new BufferKey(words.getMostSignificantBits(), words.getLeastSignificantBits());
  }

  static BufferKey of(ByteBuffer bytes) {
    return new BufferKey(bytes.order(ByteOrder.LITTLE_ENDIAN).getLong(), bytes.getLong());
  }

  UUID toWords() {
    return new UUID(owner, secret);
  }

  ByteBuffer toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return bytes.putLong(owner).putLong(secret).flip();
  }

  long processId() {
    return owner >>> RANDOM_BITS;
  }

  /** A hash of the key, so that whoever sees the name does not learn the secret. */
  String fileName() {
    return UUID.nameUUIDFromBytes(toBytes().array()) + ".ringcall-buffer";
  }

  @Override
  public String toString() {
    return fileName();
  }
}
