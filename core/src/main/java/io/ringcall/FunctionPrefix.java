package io.ringcall;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Goes before the names of all functions of an interface, so that one service can have two {@code
 * findById} methods. Inherited methods take it too, unless an interface nearer to their declaration
 * has a prefix of its own.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface FunctionPrefix {
  /** The prefix, with any separator that it should end in, such as {@code "users."}. */
  String value();
}
