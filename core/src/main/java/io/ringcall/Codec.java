package io.ringcall;

import io.ringcall.internal.hook.BuiltInCodecs;
import org.jspecify.annotations.Nullable;

/**
 * Turns a value into payload bytes and back, in place in a slot.
 *
 * <p>A codec is called on event loops, perhaps on several at once, and must not block. An exception
 * from it fails that one call.
 */
public interface Codec<T extends @Nullable Object> {
  /**
   * Writes {@code value}, without using it up: one call may encode it more than once. The writer
   * must not be kept.
   */
  void encode(T value, PayloadWriter writer);

  /**
   * Reads a value from bytes that the peer chose. The reader must not be kept, except by a view
   * decoded for {@code handleNow}, which lasts until the handler's result has been encoded.
   */
  T decode(PayloadReader reader);

  /** The whole payload as it is, with no count. */
  @SuppressWarnings("unchecked")
  static Codec<byte[]> bytes() {
    return (Codec<byte[]>) BuiltInCodecs.INSTANCE.bytes();
  }

  /** No value and no bytes. As an argument, its value is {@code null}. */
  static Codec<Void> none() {
    return of(Void.class);
  }

  /**
   * The built-in layout of {@code type}, with the bytes and signature that an interface method has
   * for one such parameter or result.
   *
   * @throws IllegalArgumentException if the type cannot travel
   */
  @SuppressWarnings("unchecked")
  static <T> Codec<T> of(Class<T> type) {
    return (Codec<T>) BuiltInCodecs.INSTANCE.of(type);
  }
}
