package io.ringcall.internal.payload;

import io.ringcall.internal.types.Handles;
import io.ringcall.internal.types.Property;
import io.ringcall.internal.types.Structure;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the components one by one: those of a class, or of a record in the order of the
 * service's version. It generates no code, so a loop can make one when it meets a service.
 */
final class ArrangedBody extends RecordBody {
  private final Structure structure;
  private final Property[] properties;
  private final Arrangement arrangement;

  ArrangedBody(Structure structure, Shape shape, Arrangement arrangement) {
    super(shape);
    this.structure = structure;
    this.properties = structure.properties().toArray(Property[]::new);
    this.arrangement = arrangement;
  }

  @Override
  void write(Object record, SlotWriter writer) {
    long outer = writer.beginRecordInGroup();
    for (int i = 0; i < arrangement.size(); i++) {
      int source = arrangement.sourceOf(i);
      arrangement.write(i, source < 0 ? null : properties[source].get(record), writer);
    }
    writer.endRecord(outer);
  }

  @Override
  Object read(SlotReader reader) {
    long outer = reader.outer();
    reader.beginRecordInGroup();
    @Nullable Object[] values = arrangement.read(reader);
    reader.endRecord(outer);
    try {
      return structure.maker().make(values);
    } catch (Exception e) {
      throw refusal(structure.name(), e);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }
}
