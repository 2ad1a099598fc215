package io.ringcall;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the {@code int} parameter that says how many elements the result has. This is the output
 * vector of CUDA-Q: the parameter travels as 64 bits, and the result comes back with no count. The
 * method must return a {@code Mono} of a primitive array, of exactly that length.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface ResultLength {}
