package io.ringcall.internal.payload;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.guardWithTest;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import io.ringcall.internal.types.Structure;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;

/**
 * Joins a record's components into one method handle for each direction. The JIT takes a handle's
 * parts as constants, so each record type gets straight code that boxes no primitive and fills no
 * array.
 */
final class RecordCompiler {
  /** A method handle takes at most 254 words of arguments. */
  private static final int MAX_COMPONENTS = 120;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType WRITER = methodType(void.class, Object.class, SlotWriter.class);

  private static final MethodType READER = methodType(Object.class, SlotReader.class);

  private RecordCompiler() {}

  static RecordBody compile(Structure structure, Shape shape, List<Part> parts) {
    try {
      MethodHandle[] writers = new MethodHandle[parts.size()];
      MethodHandle[] readers = new MethodHandle[parts.size()];
      for (int i = 0; i < parts.size(); i++) {
        MethodHandle getter = structure.properties().get(i).getter();
        Class<?> type = getter.type().returnType();
        writers[i] = filterArguments(writerOf(parts.get(i), i, type), 0, getter);
        readers[i] = readerOf(parts.get(i), i, type);
      }
      MethodHandle read =
          MethodHandles.permuteArguments(
              filterArguments(constructorOf(structure), 0, readers), READER, new int[parts.size()]);
      return new CompiledBody(new CompiledBody.Accessors(shape, inTurn(List.of(writers)), read));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a step of a record's layout is missing", e);
    }
  }

  static boolean suits(Structure structure) {
    return structure.canonical() != null && structure.properties().size() <= MAX_COMPONENTS;
  }

  /** Has the type {@code (type, SlotWriter) void}. */
  private static MethodHandle writerOf(Part part, int index, Class<?> type)
      throws ReflectiveOperationException {
    if (isUnboxed(part, type)) {
      MethodHandle bits =
          LOOKUP.findStatic(
              RecordCompiler.class,
              "writeBits",
              methodType(void.class, int.class, int.class, long.class, SlotWriter.class));
      return filterArguments(
          insertArguments(bits, 0, index, part.layout().minBytes), 0, PrimitiveLayout.toBits(type));
    }
    MethodHandle begin =
        LOOKUP.bind(
            part,
            "beginWriting",
            methodType(boolean.class, int.class, Object.class, SlotWriter.class));
    MethodHandle write =
        guardWithTest(
            insertArguments(begin, 0, index),
            LOOKUP.findVirtual(Layout.class, "write", WRITER).bindTo(part.layout().inGroup()),
            MethodHandles.empty(WRITER));
    return within(part, write).asType(WRITER.changeParameterType(0, type));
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
    MethodHandle begin =
        LOOKUP.bind(part, "beginReading", methodType(boolean.class, int.class, SlotReader.class));
    MethodHandle read =
        guardWithTest(
            insertArguments(begin, 0, index),
            LOOKUP.findVirtual(Layout.class, "read", READER).bindTo(part.layout().inGroup()),
            MethodHandles.empty(READER));
    // An optional that may be left out is rare enough for the code that all types share.
    return (part.trailing()
            ? insertArguments(
                LOOKUP.bind(part, "read", READER.insertParameterTypes(0, int.class)), 0, index)
            : within(part, read))
        .asType(READER.changeReturnType(type));
  }

  /** Adds the part's place to the path of whatever {@code step} refuses. */
  private static MethodHandle within(Part part, MethodHandle step)
      throws ReflectiveOperationException {
    MethodHandle place =
        LOOKUP.findVirtual(
            PayloadException.class, "within", methodType(PayloadException.class, String.class));
    return catchException(
        step,
        PayloadException.class,
        filterReturnValue(
            insertArguments(place, 1, part.place()),
            MethodHandles.throwException(step.type().returnType(), PayloadException.class)));
  }

  /** A user's codec may have replaced the layout of a primitive. */
  private static boolean isUnboxed(Part part, Class<?> type) {
    return type.isPrimitive() && part.layout() instanceof PrimitiveLayout;
  }

  private static MethodHandle constructorOf(Structure structure)
      throws ReflectiveOperationException {
    MethodHandle refuse =
        LOOKUP.findStatic(
            RecordCompiler.class,
            "refuse",
            methodType(Object.class, String.class, Exception.class));
    return catchException(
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
    writer.writeInGroup(bytes, bits);
  }

  @SuppressWarnings("DoNotCallSuggester") // It stands where a constructor would have returned.
  static Object refuse(String type, Exception cause) {
    throw RecordBody.refusal(type, cause);
  }
}
