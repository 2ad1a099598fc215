package io.ringcall.internal.payload;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A count, then each key and its value, in the map's own order. */
final class MapLayout extends Layout {
  private static final String KEY = "map key";
  private static final String VALUE = "map value";

  /** Keys that collide and cannot be ordered take quadratic time, which the loop cannot spare. */
  private static final int MAX_KEYS_PER_HASH = 256;

  private final Layout key;
  private final Layout value;

  MapLayout(Layout key, Layout value) {
    super(new Shape.MapOf(key.shape, value.shape), Long.BYTES);
    this.key = key;
    this.value = value;
  }

  @Override
  void write(Object object, SlotWriter writer) {
    Map<?, ?> map = (Map<?, ?>) object;
    int count = map.size();
    writer.writeCount(count);
    int written = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      key.writeAt(KEY, entry.getKey(), writer);
      value.writeAt(VALUE, entry.getValue(), writer);
      written++;
    }
    ListLayout.checkUnchanged(count, written);
  }

  @Override
  Object read(SlotReader reader) {
    int count = reader.readCount(key.minBytes + value.minBytes);
    Map<Object, Object> map = new LinkedHashMap<>();
    Map<Integer, Integer> keysPerHash =
        count > MAX_KEYS_PER_HASH && !hasOrderedKeys() ? new HashMap<>() : null;
    for (int i = 0; i < count; i++) {
      Object next = key.readAt(KEY, reader);
      if (keysPerHash != null
          && keysPerHash.merge(next.hashCode(), 1, Integer::sum) > MAX_KEYS_PER_HASH) {
        throw new PayloadException(
            "more than " + MAX_KEYS_PER_HASH + " keys of the map have one hash code");
      }
      if (map.put(next, value.readAt(VALUE, reader)) != null) {
        throw new PayloadException(
            "entry %d of %d repeats a key of the map".formatted(i + 1, count));
      }
    }
    return map;
  }

  private boolean hasOrderedKeys() {
    return key.shape instanceof Shape.Primitive
        || key.shape == Shape.Leaf.STRING
        || key.shape == Shape.Leaf.UUID
        || key.shape == Shape.Leaf.INSTANT;
  }
}
