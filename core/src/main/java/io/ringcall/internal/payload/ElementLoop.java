package io.ringcall.internal.payload;

import java.lang.invoke.MethodHandles;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * The loops of a {@link ListLayout}. Each declared collection has its own copy of this class. It
 * does not go through {@link Part#write} and {@link Part#read}, which all types share.
 */
final class ElementLoop implements Elements {
  private static final @Nullable Part CONSTANT =
      Specializer.constantOf(MethodHandles.lookup(), Part.class);

  private final Part element;

  ElementLoop(Part element) {
    this.element = element;
  }

  @Override
  public int write(Collection<?> elements, SlotWriter writer) {
    Part part = part();
    int index = 0;
    for (Object item : elements) {
      try {
        if (part.beginWriting(index++, item, writer)) {
          part.layout().write(item, writer);
        }
      } catch (PayloadException e) {
        throw e.within(part.place());
      }
    }
    return index;
  }

  @Override
  public void read(
      int count, Collection<@Nullable Object> into, @Nullable HashGuard guard, SlotReader reader) {
    Part part = part();
    for (int i = 0; i < count; i++) {
      Object item;
      try {
        item = part.beginReading(i, reader) ? part.layout().read(reader) : null;
      } catch (PayloadException e) {
        throw e.within(part.place());
      }
      if (into.add(item) && guard != null) {
        guard.admit(item);
      }
    }
  }

  private Part part() {
    return CONSTANT == null ? element : CONSTANT;
  }
}
