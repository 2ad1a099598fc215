package io.ringcall.internal.hook;

/**
 * Gives the factories of {@code Codec} the built-in codecs, whose package depends on theirs. Each
 * result is a {@code Codec}, which this package cannot name.
 */
public interface CodecFactory {
  CodecFactory BUILT_IN = load();

  Object bytes();

  Object of(Class<?> type);

  // Not a service: some uber-jars drop those files.
  private static CodecFactory load() {
    try {
      return Class.forName("io.ringcall.internal.payload.Codecs")
          .asSubclass(CodecFactory.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("ringcall-core is incomplete", e);
    }
  }
}
