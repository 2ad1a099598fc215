package io.ringcall.jni.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** An address of 128 bits: IPv6, IPv4 mapped into it, or an InfiniBand subnet and port. */
public record Gid(long high, long low) {
  private static final long IPV4_PREFIX = 0xFFFFL << Integer.SIZE;

  public static Gid of(InetAddress ip) {
    ByteBuffer bytes = ByteBuffer.wrap(ip.getAddress());
    return bytes.capacity() == Integer.BYTES
        ? ofIpv4(bytes.getInt())
        : new Gid(bytes.getLong(), bytes.getLong());
  }

  public static Gid ofIpv4(int address) {
    return new Gid(0, IPV4_PREFIX | Integer.toUnsignedLong(address));
  }

  public boolean isIpv4() {
    return high == 0 && (low & -1L << Integer.SIZE) == IPV4_PREFIX;
  }

  public InetAddress ip() {
    try {
      return InetAddress.getByAddress(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are always an address", e);
    }
  }

  @Override
  public String toString() {
    return ip().getHostAddress();
  }
}
