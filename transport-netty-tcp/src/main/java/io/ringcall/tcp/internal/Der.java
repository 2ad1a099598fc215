package io.ringcall.tcp.internal;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.spec.InvalidKeySpecException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** One ASN.1 value in DER: as little of it as the envelopes of private keys need. Immutable. */
final class Der {
  static final int INTEGER = 0x02;
  static final int OCTET_STRING = 0x04;
  static final int OBJECT_ID = 0x06;
  static final int SEQUENCE = 0x30;
  static final int FIRST_OPTIONAL = 0xa0;

  private static final int LONG_LENGTH = 0x80;
  private static final int MAX_LENGTH_BYTES = 3;

  private final int tag;
  private final byte[] content;

  Der(int tag, byte[] content) {
    this.tag = tag;
    this.content = content;
  }

  static Der parse(byte[] bytes) throws InvalidKeySpecException {
    return read(ByteBuffer.wrap(bytes));
  }

  static Der sequence(Der... members) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (Der member : members) {
      content.writeBytes(member.encoded());
    }
    return new Der(SEQUENCE, content.toByteArray());
  }

  static Der objectId(String hex) {
    return new Der(OBJECT_ID, HexFormat.of().parseHex(hex));
  }

  int tag() {
    return tag;
  }

  byte[] content() {
    return content.clone();
  }

  String hex() {
    return HexFormat.of().formatHex(content);
  }

  int intValue() {
    return new BigInteger(1, content).intValue();
  }

  List<Der> members() throws InvalidKeySpecException {
    List<Der> members = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
      members.add(read(rest));
    }
    return members;
  }

  Der member(int index) throws InvalidKeySpecException {
    List<Der> members = members();
    if (index >= members.size()) {
      throw new InvalidKeySpecException("an ASN.1 sequence is too short");
    }
    return members.get(index);
  }

  byte[] encoded() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.length < LONG_LENGTH) {
      out.write(content.length);
    } else {
      int lengthBytes = (Integer.SIZE + 7 - Integer.numberOfLeadingZeros(content.length)) / 8;
      out.write(LONG_LENGTH | lengthBytes);
      for (int i = lengthBytes - 1; i >= 0; i--) {
        out.write(content.length >>> (8 * i));
      }
    }
    out.writeBytes(content);
    return out.toByteArray();
  }

  private static Der read(ByteBuffer in) throws InvalidKeySpecException {
    try {
      int tag = Byte.toUnsignedInt(in.get());
      int length = Byte.toUnsignedInt(in.get());
      if (length >= LONG_LENGTH) {
        int lengthBytes = length - LONG_LENGTH;
        length = lengthBytes > MAX_LENGTH_BYTES ? Integer.MAX_VALUE : 0;
        for (; lengthBytes > 0 && length <= in.remaining(); lengthBytes--) {
          length = length << 8 | Byte.toUnsignedInt(in.get());
        }
      }
      if (length > in.remaining()) {
        throw new BufferUnderflowException();
      }
      byte[] content = new byte[length];
      in.get(content);
      return new Der(tag, content);
    } catch (BufferUnderflowException e) {
      throw new InvalidKeySpecException("an ASN.1 value is cut short", e);
    }
  }
}
