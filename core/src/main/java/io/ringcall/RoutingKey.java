package io.ringcall;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Sends calls in which this parameter is equal to the same replica, as {@code Device.withKey} does.
 * The parameter is a string, a primitive or its box, an enum, a {@code UUID} or a {@code byte[]}.
 * Only the caller reads it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface RoutingKey {}
