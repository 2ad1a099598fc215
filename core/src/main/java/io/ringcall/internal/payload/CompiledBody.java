package io.ringcall.internal.payload;

import io.ringcall.internal.types.Handles;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Runs what {@link RecordCompiler} made. Inside a group it is a copy of this class, whose handles
 * the JIT inlines. The outermost record uses the original, which the JIT cannot see through, so a
 * codec is compiled once and not again into every caller.
 */
final class CompiledBody extends RecordBody {
  /** The handles that write and read all of a record's components. */
  record Accessors(Shape shape, MethodHandle write, MethodHandle read) {
    private static final Specializer<Accessors, Layout> COPIES =
        new Specializer<>(CompiledBody.class, CompiledBody::new);

    Layout specialize() {
      return COPIES.specialize(this);
    }
  }

  private static final @Nullable Accessors CONSTANT =
      Specializer.constantOf(MethodHandles.lookup(), Accessors.class);

  private final Accessors code;

  CompiledBody(Accessors code) {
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

  @Override
  Layout inGroup() {
    return code.specialize();
  }

  private Accessors code() {
    return CONSTANT == null ? code : CONSTANT;
  }
}
