package io.ringcall.internal.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The body of a WELCOME: the {@link Terms}, a u32 count, and for each function its u32 id, name and
 * signature. With {@link Feature#NAMES}, each one's signature with names and its interfaces come
 * after the table. Whatever follows is for later versions.
 */
public record Welcome(Terms terms, List<Entry> functions) {
  public static final int MAX_LENGTH = 4 << 20;

  /**
   * One of the service's functions.
   *
   * @param interfaces the simple names of those that it comes from, between spaces
   */
  public record Entry(
      int id, String name, String signature, String namedSignature, String interfaces) {
    /** An entry of a table that has no names. */
    public Entry(int id, String name, String signature) {
      this(id, name, signature, signature, "");
    }
  }

  public static Welcome read(ByteBuffer body) {
    Terms terms = Terms.read(body);
    List<Entry> functions = new ArrayList<>();
    Body.require(body, Integer.BYTES, "the function count");
    for (long left = Integer.toUnsignedLong(body.getInt()); left > 0; left--) {
      Body.require(body, Integer.BYTES, "a function id");
      functions.add(new Entry(body.getInt(), Body.getString(body), Body.getString(body)));
    }
    if (terms.has(Feature.NAMES)) {
      functions.replaceAll(
          entry ->
              new Entry(
                  entry.id,
                  entry.name,
                  entry.signature,
                  Body.getString(body),
                  Body.getString(body)));
    }
    return new Welcome(terms, functions);
  }

  public byte[] toBytes() {
    int length = Terms.LENGTH + Integer.BYTES;
    for (Entry entry : functions) {
      length += Integer.BYTES + Body.stringLength(entry.name) + Body.stringLength(entry.signature);
    }
    List<Entry> named = terms.has(Feature.NAMES) ? functions : List.of();
    for (Entry entry : named) {
      length += Body.stringLength(entry.namedSignature) + Body.stringLength(entry.interfaces);
    }
    byte[] bytes = new byte[length];
    ByteBuffer body = Body.wrap(bytes);
    terms.write(body);
    body.putInt(functions.size());
    for (Entry entry : functions) {
      Body.putString(body.putInt(entry.id), entry.name);
      Body.putString(body, entry.signature);
    }
    for (Entry entry : named) {
      Body.putString(body, entry.namedSignature);
      Body.putString(body, entry.interfaces);
    }
    return bytes;
  }
}
