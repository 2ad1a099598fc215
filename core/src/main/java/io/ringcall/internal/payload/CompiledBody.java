package io.ringcall.internal.payload;

import io.ringcall.internal.types.Handles;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Runs what {@link RecordCompiler} made. Each record type has its own copy of this class. */
final class CompiledBody extends RecordBody {
  /** The handles that write and read all of a record's components. */
  record Code(Shape shape, MethodHandle write, MethodHandle read) {}

  private static final @Nullable Code CONSTANT =
      Specializer.constantOf(MethodHandles.lookup(), Code.class);

  private final Code code;

  CompiledBody(Code code) {
    super(code.shape());
    this.code = code;
  }

  @Override
  void write(Object record, SlotWriter writer) {
    long outer = writer.beginRecordInGroup();
    try {
      code().write().invokeExact(record, writer);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
    writer.endRecord(outer);
  }

  @Override
  Object read(SlotReader reader) {
    long outer = reader.outer();
    reader.beginRecordInGroup();
    Object record;
    try {
      record = (Object) code().read().invokeExact(reader);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
    reader.endRecord(outer);
    return record;
  }

  private Code code() {
    return CONSTANT == null ? code : CONSTANT;
  }
}
