package io.ringcall.internal.wire;

/** A codec that can say, in the notation of signatures, what it writes. Any other writes raw. */
public interface Described {
  String RAW = "raw";
  String VOID = "void";

  /** One type, or for a method's arguments any number of them, separated by commas. */
  String layout();

  static String layoutOf(Object codec) {
    return codec instanceof Described described ? described.layout() : RAW;
  }
}
