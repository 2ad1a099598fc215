package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Containers.Keys;
import io.ringcall.internal.payload.Containers.Kind;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A count, then each key and its value, in the map's own order. */
final class MapLayout extends Layout {
  private final Part key;
  private final Part value;
  private final Kind<Map<@Nullable Object, @Nullable Object>> kind;

  private MapLayout(Part key, Part value, Kind<Map<@Nullable Object, @Nullable Object>> kind) {
    super(new Shape.MapOf(key.shape(), value.shape()), Long.BYTES);
    this.key = key;
    this.value = value;
    this.kind = kind;
  }

  static Layout of(Part key, Part value, Kind<Map<@Nullable Object, @Nullable Object>> kind) {
    return new MapLayout(
        kind.holdsNull() ? key : key.withoutNull(),
        kind.type() == ConcurrentHashMap.class ? value.withoutNull() : value,
        kind);
  }

  @Override
  void write(Object object, SlotWriter writer) {
    Map<?, ?> map = (Map<?, ?>) object;
    if (kind.keys() == Keys.SORTED) {
      Containers.refuseOwnOrder(((SortedMap<?, ?>) map).comparator());
    }
    int count = map.size();
    long outer = writer.beginGroup(count);
    int written = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      key.write(2 * written, entry.getKey(), writer);
      value.write(2 * written + 1, entry.getValue(), writer);
      written++;
    }
    writer.endGroup(outer);
    Containers.checkUnchanged(count, written);
  }

  @Override
  Object read(SlotReader reader) {
    long outer = reader.outer();
    int count = reader.beginGroup(key.layout().minBytes + value.layout().minBytes);
    reader.spendHeap(HeapCost.ofMap(count, key.layout(), value.layout()));
    Map<@Nullable Object, @Nullable Object> map = kind.maker().apply(count);
    HashGuard guard = HashGuard.of(kind.keys(), key, count);
    for (int i = 0; i < count; i++) {
      Object next = key.read(2 * i, reader);
      if (guard != null) {
        guard.admit(next);
      }
      int before = map.size();
      map.put(next, value.read(2 * i + 1, reader));
      // Several constants that only the sender has are read as one key, and the last value stays.
      if (map.size() == before
          && !(key.layout() instanceof EnumLayout keys && keys.isUnknown(next))) {
        throw new PayloadException(
            "entry %d of %d repeats a key of the map".formatted(i + 1, count));
      }
    }
    reader.endGroup(outer);
    return map;
  }

  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.MapOf map)) {
      throw mismatch(theirs);
    }
    Part newKey = resolver.resolve(key, map.key());
    Part newValue = resolver.resolve(value, map.value());
    return newKey.equals(key) && newValue.equals(value)
        ? this
        : new MapLayout(newKey, newValue, kind);
  }
}
