package io.ringcall.internal.config;

import java.math.BigInteger;
import java.net.InetAddress;

/** An IP network, such as {@code 10.0.0.0/8}. */
public record Network(InetAddress base, int prefixLength) {
  static Network parse(String text) {
    String[] parts = text.strip().split("/", 2);
    InetAddress base = Values.ip(parts[0]);
    int bits = base.getAddress().length * Byte.SIZE;
    return new Network(base, parts.length == 1 ? bits : Values.integer(parts[1], 0, bits));
  }

  public boolean contains(InetAddress ip) {
    byte[] ours = base.getAddress();
    byte[] theirs = ip.getAddress();
    int differingBits = new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength();
    return ours.length == theirs.length && differingBits <= ours.length * Byte.SIZE - prefixLength;
  }

  @Override
  public String toString() {
    return base.getHostAddress() + "/" + prefixLength;
  }
}
