package io.ringcall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.stereotype.Component;

/**
 * Serves a bean at {@code ringcall.server.address}. It goes on a class, which component scanning
 * then finds, or on a {@code @Bean} method. Calls pass through the bean's AOP advice.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Component
public @interface RingcallService {
  /**
   * The interfaces to serve. By default, each of the bean's that has an abstract method returning
   * {@code Mono} or {@code Flux}, apart from Spring's own. An interface without such a method is
   * served only if it is named here.
   */
  Class<?>[] interfaces() default {};
}
