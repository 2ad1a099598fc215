package io.ringcall.internal.payload;

import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import io.ringcall.internal.types.Handles;
import io.ringcall.internal.types.Structure;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;

/**
 * A record's components, joined into one method handle for each direction. The JVM compiles a
 * handle that is called often with its parts as constants, so each record type gets straight code
 * that boxes no primitive and fills no array.
 */
final class CompiledBody extends RecordBody {
  /** A method handle takes at most 254 words of arguments. */
  private static final int MAX_COMPONENTS = 120;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType WRITER = methodType(void.class, Object.class, SlotWriter.class);

  private final MethodHandle write;
  private final MethodHandle read;

  CompiledBody(Structure structure, List<Part> parts) {
    try {
      MethodHandle[] writers = new MethodHandle[parts.size()];
      MethodHandle[] readers = new MethodHandle[parts.size()];
      for (int i = 0; i < parts.size(); i++) {
        MethodHandle getter = structure.properties().get(i).getter();
        Class<?> type = getter.type().returnType();
        writers[i] = filterArguments(writerOf(parts.get(i), i, type), 0, getter);
        readers[i] = readerOf(parts.get(i), i, type);
      }
      write = inTurn(List.of(writers));
      read =
          MethodHandles.permuteArguments(
              filterArguments(constructorOf(structure), 0, readers),
              methodType(Object.class, SlotReader.class),
              new int[parts.size()]);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a step of a record's layout is missing", e);
    }
  }

  static boolean suits(Structure structure) {
    return structure.canonical() != null && structure.properties().size() <= MAX_COMPONENTS;
  }

  @Override
  void write(Object record, SlotWriter writer) {
    try {
      write.invokeExact(record, writer);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  @Override
  Object read(SlotReader reader) {
    try {
      return (Object) read.invokeExact(reader);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  /** Has the type {@code (type, SlotWriter) void}. */
  private static MethodHandle writerOf(Part part, int index, Class<?> type)
      throws ReflectiveOperationException {
    if (isUnboxed(part, type)) {
      MethodHandle bits =
          LOOKUP.findStatic(
              CompiledBody.class,
              "writeBits",
              methodType(void.class, int.class, int.class, long.class, SlotWriter.class));
      return filterArguments(
          insertArguments(bits, 0, index, part.layout().minBytes), 0, PrimitiveLayout.toBits(type));
    }
    MethodHandle any =
        LOOKUP.findVirtual(Part.class, "write", WRITER.insertParameterTypes(0, int.class));
    return insertArguments(any, 0, part, index).asType(WRITER.changeParameterType(0, type));
  }

  /** Has the type {@code (SlotReader) type}. */
  private static MethodHandle readerOf(Part part, int index, Class<?> type)
      throws ReflectiveOperationException {
    if (isUnboxed(part, type)) {
      MethodHandle bits =
          LOOKUP.findVirtual(
              Part.class,
              "readBits",
              methodType(long.class, int.class, int.class, SlotReader.class));
      return filterReturnValue(
          insertArguments(bits, 0, part, index, part.layout().minBytes),
          PrimitiveLayout.fromBits(type));
    }
    MethodHandle any =
        LOOKUP.findVirtual(
            Part.class, "read", methodType(Object.class, int.class, SlotReader.class));
    return insertArguments(any, 0, part, index).asType(methodType(type, SlotReader.class));
  }

  /** A user's codec may have replaced the layout of a primitive. */
  private static boolean isUnboxed(Part part, Class<?> type) {
    return type.isPrimitive() && part.layout() instanceof PrimitiveLayout;
  }

  private static MethodHandle constructorOf(Structure structure)
      throws ReflectiveOperationException {
    MethodHandle refuse =
        LOOKUP.findStatic(
            CompiledBody.class, "refuse", methodType(Object.class, String.class, Exception.class));
    return MethodHandles.catchException(
        Objects.requireNonNull(structure.canonical()),
        Exception.class,
        refuse.bindTo(structure.name()));
  }

  /** Joins halves, as the JIT inlines only to a limited depth. */
  private static MethodHandle inTurn(List<MethodHandle> steps) {
    if (steps.size() <= 1) {
      return steps.isEmpty() ? MethodHandles.empty(WRITER) : steps.get(0);
    }
    int half = steps.size() / 2;
    return MethodHandles.foldArguments(
        inTurn(steps.subList(half, steps.size())), inTurn(steps.subList(0, half)));
  }

  static void writeBits(int index, int bytes, long bits, SlotWriter writer) {
    writer.beginPart(index, true);
    writer.writeAligned(bytes, bits);
  }

  @SuppressWarnings("DoNotCallSuggester") // It stands where a constructor would have returned.
  static Object refuse(String type, Exception cause) {
    throw refusal(type, cause);
  }
}
