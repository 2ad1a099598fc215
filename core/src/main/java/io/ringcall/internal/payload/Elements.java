package io.ringcall.internal.payload;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Writes and reads the elements of an open group, in turn. */
interface Elements {
  /** Returns how many there were. */
  int write(Collection<?> elements, SlotWriter writer);

  void read(
      int count, Collection<@Nullable Object> into, @Nullable HashGuard guard, SlotReader reader);
}
