package io.ringcall.internal.payload;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Refuses a flood of keys that collide and cannot be ordered, which would take quadratic time. */
final class HashGuard {
  private static final int MAX_KEYS_PER_HASH = 256;

  private final Map<Integer, Integer> keysPerHash = new HashMap<>();

  private HashGuard() {}

  /** The guard for one set or map, or null if it needs none. */
  static @Nullable HashGuard of(Containers.Keys keys, Part key, int count) {
    Shape shape = key.layout().shape;
    boolean ordered =
        shape instanceof Shape.Primitive
            || key.layout() instanceof StringLayout
            || shape == Shape.Leaf.UUID
            || shape == Shape.Leaf.INSTANT;
    return keys == Containers.Keys.HASHED && count > MAX_KEYS_PER_HASH && !ordered
        ? new HashGuard()
        : null;
  }

  void admit(@Nullable Object key) {
    if (keysPerHash.merge(Objects.hashCode(key), 1, Integer::sum) > MAX_KEYS_PER_HASH) {
      throw new PayloadException(
          "more than " + MAX_KEYS_PER_HASH + " keys of the map or set have one hash code");
    }
  }
}
