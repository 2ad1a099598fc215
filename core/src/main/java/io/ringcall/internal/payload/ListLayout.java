package io.ringcall.internal.payload;

import java.util.ArrayList;
import java.util.List;

/** A count, then the elements. */
final class ListLayout extends Layout {
  private static final String ELEMENT = "list element";

  private final Layout element;

  ListLayout(Layout element) {
    super(new Shape.ListOf(element.shape), Long.BYTES);
    this.element = element;
  }

  @Override
  void write(Object value, SlotWriter writer) {
    List<?> list = (List<?>) value;
    int count = list.size();
    writer.writeCount(count);
    int written = 0;
    for (Object item : list) {
      element.writeAt(ELEMENT, item, writer);
      written++;
    }
    checkUnchanged(count, written);
  }

  @Override
  Object read(SlotReader reader) {
    int count = reader.readCount(element.minBytes);
    List<Object> list = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      list.add(element.readAt(ELEMENT, reader));
    }
    return list;
  }

  /** A concurrent collection can change without complaint, and the peer would misread the rest. */
  static void checkUnchanged(int count, int written) {
    if (written != count) {
      throw new PayloadException(
          "the collection went from %d to %d elements while it was written"
              .formatted(count, written));
    }
  }
}
