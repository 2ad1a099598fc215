package io.ringcall.spring;

import io.ringcall.DeviceCallException;
import org.jspecify.annotations.Nullable;

/**
 * A bean that turns the exceptions of the application's handlers into answers for their callers.
 * Several are asked in order, before the starter's own rules for security and validation.
 *
 * <pre>{@code
 * ExceptionMapper duplicates =
 *     error -> error instanceof DuplicateKeyException
 *         ? DeviceCallException.withStatus(409, "it exists already")
 *         : null;
 * }</pre>
 */
@FunctionalInterface
public interface ExceptionMapper {
  /**
   * May run on an event loop, and must not block. It is not shown an exception that the method
   * declares, or an answer that the handler chose itself.
   *
   * @return one made by {@link DeviceCallException#withStatus}, {@link DeviceCallException#denied}
   *     or their like, or null to leave this exception alone
   */
  @Nullable DeviceCallException map(Throwable error);
}
