package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Containers.Keys;
import io.ringcall.internal.payload.Containers.Kind;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** A count, then the elements of a collection or of an array of objects. */
final class ListLayout extends Layout {
  private static final Specializer<Part, Elements> LOOPS =
      new Specializer<>(ElementLoop.class, ElementLoop::new);

  private final Part element;
  private final Elements loop;
  private final Kind<Collection<@Nullable Object>> kind;

  /** The class of the elements if the value is an array, and else null. */
  private final @Nullable Class<?> arrayOf;

  private ListLayout(
      Part element,
      Elements loop,
      Kind<Collection<@Nullable Object>> kind,
      @Nullable Class<?> arrayOf) {
    super(new Shape.ListOf(element.shape()), Long.BYTES);
    this.element = element;
    this.loop = loop;
    this.kind = kind;
    this.arrayOf = arrayOf;
  }

  static Layout ofCollection(Part element, Kind<Collection<@Nullable Object>> kind) {
    return compiled(kind.holdsNull() ? element : element.withoutNull(), kind, null);
  }

  static Layout ofArray(Part element, Class<?> elementClass) {
    return compiled(
        element, new Kind<>(ArrayList.class, ArrayList::new, Keys.NONE, true), elementClass);
  }

  private static Layout compiled(
      Part element, Kind<Collection<@Nullable Object>> kind, @Nullable Class<?> arrayOf) {
    Part inGroup = new Part(element.place(), element.layout().inGroup(), element.nullable());
    return new ListLayout(element, LOOPS.specialize(inGroup), kind, arrayOf);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    Collection<?> elements =
        arrayOf == null
            ? Containers.elementsOf((Iterable<?>) value)
            : Arrays.asList((Object[]) value);
    if (kind.keys() == Keys.SORTED) {
      Containers.refuseOwnOrder(((SortedSet<?>) elements).comparator());
    }
    int count = elements.size();
    long outer = writer.beginGroup(count);
    int written = loop.write(elements, writer);
    writer.endGroup(outer);
    Containers.checkUnchanged(count, written);
  }

  @Override
  Object read(SlotReader reader) {
    long outer = reader.outer();
    int count = reader.beginGroup(element.layout().minBytes);
    reader.spendHeap(
        kind.keys() == Keys.NONE
            ? HeapCost.ofList(count, element.layout())
            : HeapCost.ofSet(count, element.layout()));
    Collection<@Nullable Object> elements = kind.maker().apply(count);
    loop.read(count, elements, HashGuard.of(kind.keys(), element, count), reader);
    reader.endGroup(outer);
    return arrayOf == null
        ? elements
        : elements.toArray((Object[]) Array.newInstance(arrayOf, count));
  }

  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.ListOf list)) {
      throw mismatch(theirs);
    }
    Part resolved = resolver.resolve(element, list.element());
    return resolved.equals(element)
        ? this
        : new ListLayout(resolved, new ElementLoop(resolved), kind, arrayOf);
  }
}
