package io.ringcall.internal.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The body of a WELCOME: the {@link Terms}, a u32 count, and for each function its u32 id, name and
 * signature. Whatever follows is for later versions.
 */
public record Welcome(Terms terms, List<Entry> functions) {
  public static final int MAX_LENGTH = 4 << 20;

  /** One of the service's functions. */
  public record Entry(int id, String name, String signature) {}

  public static Welcome read(ByteBuffer body) {
    Terms terms = Terms.read(body);
    List<Entry> functions = new ArrayList<>();
    Body.require(body, Integer.BYTES, "the function count");
    for (long left = Integer.toUnsignedLong(body.getInt()); left > 0; left--) {
      Body.require(body, Integer.BYTES, "a function id");
      functions.add(new Entry(body.getInt(), Body.getString(body), Body.getString(body)));
    }
    return new Welcome(terms, functions);
  }

  public byte[] toBytes() {
    int length = Terms.LENGTH + Integer.BYTES;
    for (Entry entry : functions) {
      length += Integer.BYTES + Body.stringLength(entry.name) + Body.stringLength(entry.signature);
    }
    byte[] bytes = new byte[length];
    ByteBuffer body = Body.wrap(bytes);
    terms.write(body);
    body.putInt(functions.size());
    for (Entry entry : functions) {
      Body.putString(body.putInt(entry.id), entry.name);
      Body.putString(body, entry.signature);
    }
    return bytes;
  }
}
