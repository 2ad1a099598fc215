package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import org.jspecify.annotations.Nullable;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.core.AuthenticationException;

/** Spring Security's refusals. Their messages may tell an intruder too much, and stay here. */
final class SecurityRefusals implements RefusalRule {
  @Override
  public @Nullable DeviceCallException map(Throwable error) {
    if (error instanceof AccessDeniedException) {
      return DeviceCallException.denied("access is denied");
    }
    // An identity provider that cannot be reached is the service's fault.
    return error instanceof AuthenticationException
            && !(error instanceof AuthenticationServiceException)
        ? DeviceCallException.unauthenticated("the caller's credentials are missing or not valid")
        : null;
  }
}
