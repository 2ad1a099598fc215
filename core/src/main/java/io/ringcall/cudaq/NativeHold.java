package io.ringcall.cudaq;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a ring or a slot while code outside the JVM may touch it. The collector would free one that
 * nothing in the JVM refers to. Thread-safe.
 */
final class NativeHold {
  private static final Map<NativeHold, Object> OPEN = new ConcurrentHashMap<>();

  void begin(Object ringOrSlot) {
    OPEN.put(this, ringOrSlot);
  }

  void end() {
    OPEN.remove(this);
  }
}
