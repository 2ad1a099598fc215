package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import org.jspecify.annotations.Nullable;

/** The starter's own {@link io.ringcall.spring.ExceptionMapper}, for one library's exceptions. */
@FunctionalInterface
interface RefusalRule {
  @Nullable DeviceCallException map(Throwable error);
}
