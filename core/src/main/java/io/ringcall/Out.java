package io.ringcall;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@link SharedBuffer} parameter that the handler writes. The caller has the bytes when the
 * call has succeeded. After a failure, the buffer may hold any part of them.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Out {
  /**
   * Whether the handler sees the caller's bytes, and those that it does not write stay as they
   * were. If false, they may be zeros or an earlier content of the same bytes instead, which saves
   * a network carrying the buffer both ways.
   */
  boolean keep() default true;
}
