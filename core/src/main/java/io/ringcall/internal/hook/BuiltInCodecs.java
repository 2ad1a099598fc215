package io.ringcall.internal.hook;

/**
 * Gives the factories of {@code Codec} the built-in codecs, whose package depends on theirs. Each
 * result is a {@code Codec}, which this package cannot name.
 */
public interface BuiltInCodecs {
  BuiltInCodecs INSTANCE = load();

  Object bytes();

  Object of(Class<?> type);

  // Not a service: some uber-jars drop those files.
  private static BuiltInCodecs load() {
    try {
      return Class.forName("io.ringcall.internal.payload.Codecs")
          .asSubclass(BuiltInCodecs.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("ringcall-core is incomplete", e);
    }
  }
}
