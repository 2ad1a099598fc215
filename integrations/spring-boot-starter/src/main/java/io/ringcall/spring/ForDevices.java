package io.ringcall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits a {@link io.ringcall.client.DeviceInterceptor} or {@link DeviceCustomizer} bean to some
 * devices. It goes on the bean's class or its {@code @Bean} method.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface ForDevices {
  /** The devices' names, as in {@code ringcall.devices.<name>}. */
  String[] value();
}
