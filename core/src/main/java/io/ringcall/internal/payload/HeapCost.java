package io.ringcall.internal.payload;

/**
 * Roughly what decoded objects take beyond their bytes on the wire. A payload of many tiny objects
 * can decode to thirty times its size, so a reader adds these up and stops at {@link #LIMIT}.
 */
final class HeapCost {
  static final long LIMIT = Runtime.getRuntime().maxMemory() / 4;

  static final int RECORD = 32;
  static final int OPTIONAL = 24;

  /** A string, an array, or whatever else begins with a count. */
  static final int COUNTED = 40;

  private static final int REFERENCE = 4;
  private static final int BOX = 16;
  private static final int LIST = 32;
  private static final int TABLE = 80;
  private static final int TABLE_ENTRY = 48;

  private HeapCost() {}

  static long ofList(int count, Layout element) {
    return LIST + (long) count * (REFERENCE + ofBox(element));
  }

  static long ofSet(int count, Layout element) {
    return TABLE + (long) count * (TABLE_ENTRY + ofBox(element));
  }

  static long ofMap(int count, Layout key, Layout value) {
    return ofSet(count, key) + (long) count * ofBox(value);
  }

  static PayloadException exceeded() {
    return new PayloadException(
        "its objects would take over %d bytes, a quarter of the heap (-Xmx)".formatted(LIMIT));
  }

  private static int ofBox(Layout layout) {
    return layout instanceof PrimitiveLayout || layout instanceof LeafLayout ? BOX : 0;
  }
}
