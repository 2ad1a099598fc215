package io.ringcall.internal.payload;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A count of bytes, then the components. The count lets a record gain trailing optionals. */
final class RecordLayout extends Layout {
  private final String name;
  private final Layout[] components;
  private final String[] places;
  private final MethodHandle[] accessors;
  private final MethodHandle constructor;

  /** How many components there are before the trailing optionals. */
  private final int required;

  RecordLayout(Class<?> type, List<Layout> layouts) {
    super(new Shape.RecordOf(layouts.stream().map(layout -> layout.shape).toList()), Long.BYTES);
    RecordComponent[] declared = type.getRecordComponents();
    name = type.getSimpleName();
    components = layouts.toArray(Layout[]::new);
    places = Arrays.stream(declared).map(RecordLayout::placeOf).toArray(String[]::new);
    accessors = Arrays.stream(declared).map(Handles::accessor).toArray(MethodHandle[]::new);
    constructor = Handles.canonicalConstructor(type);
    int count = components.length;
    while (count > 0 && components[count - 1] instanceof OptionalLayout) {
      count--;
    }
    required = count;
  }

  static String placeOf(RecordComponent component) {
    return "component "
        + component.getDeclaringRecord().getSimpleName()
        + "."
        + component.getName();
  }

  @Override
  void write(Object value, SlotWriter writer) {
    long mark = writer.beginSized();
    for (int i = 0; i < components.length; i++) {
      components[i].writeAt(places[i], get(i, value), writer);
    }
    writer.endSized(mark);
  }

  @Override
  Object read(SlotReader reader) {
    Object[] values = new Object[components.length];
    SlotReader body = reader.openSized();
    try {
      for (int i = 0; i < values.length; i++) {
        boolean unknownToSender = i >= required && body.remaining() == 0;
        values[i] = unknownToSender ? Optional.empty() : components[i].readAt(places[i], body);
      }
    } finally {
      body.close();
    }
    return construct(values);
  }

  private @Nullable Object get(int index, Object record) {
    try {
      return (Object) accessors[index].invokeExact(record);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  private Object construct(Object[] values) {
    try {
      return (Object) constructor.invokeExact(values);
    } catch (RuntimeException e) {
      // The message may go to the peer, so the exception's own text stays in the cause.
      throw new PayloadException(
          "the constructor of %s refused its components with %s"
              .formatted(name, e.getClass().getSimpleName()),
          e);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }
}
