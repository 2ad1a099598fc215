package io.ringcall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Injects a proxy that calls a device, or the {@link io.ringcall.client.Device} itself. It goes on
 * a field that is not final, or on a parameter of a constructor or a {@code @Bean} method. All that
 * name one device share its connections, which the application context closes.
 *
 * <pre>{@code
 * Routes(@RingcallClient("calculator") Calculator calculator) { ... }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER})
public @interface RingcallClient {
  /** The device's name, as in {@code ringcall.devices.<name>.address}. */
  String value();
}
