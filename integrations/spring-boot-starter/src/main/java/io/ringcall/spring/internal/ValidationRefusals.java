package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.ElementKind;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.context.MessageSourceResolvable;
import org.springframework.validation.FieldError;
import org.springframework.validation.method.MethodValidationException;
import org.springframework.validation.method.ParameterValidationResult;

/** Bean Validation's refusals, in both of Spring's forms. A bad result is the service's fault. */
final class ValidationRefusals implements RefusalRule {
  @Override
  public @Nullable DeviceCallException map(Throwable error) {
    if (error instanceof ConstraintViolationException invalid
        && invalid.getConstraintViolations() != null
        && invalid.getConstraintViolations().stream().noneMatch(ValidationRefusals::isOfResult)) {
      return refusal(
          invalid.getConstraintViolations().stream()
              .map(violation -> violation.getPropertyPath() + ": " + violation.getMessage()));
    }
    if (error instanceof MethodValidationException invalid && !invalid.isForReturnValue()) {
      return refusal(
          Stream.concat(
              invalid.getParameterValidationResults().stream()
                  .flatMap(ValidationRefusals::describe),
              invalid.getCrossParameterValidationResults().stream()
                  .map(fault -> String.valueOf(fault.getDefaultMessage()))));
    }
    return null;
  }

  private static boolean isOfResult(ConstraintViolation<?> violation) {
    return StreamSupport.stream(violation.getPropertyPath().spliterator(), false)
        .anyMatch(node -> node.getKind() == ElementKind.RETURN_VALUE);
  }

  private static Stream<String> describe(ParameterValidationResult result) {
    String parameter = result.getMethodParameter().getParameterName();
    return result.getResolvableErrors().stream()
        .map(fault -> parameter + fieldOf(fault) + ": " + fault.getDefaultMessage());
  }

  private static String fieldOf(MessageSourceResolvable fault) {
    return fault instanceof FieldError field ? "." + field.getField() : "";
  }

  private static DeviceCallException refusal(Stream<String> faults) {
    return DeviceCallException.badArguments(faults.sorted().collect(Collectors.joining(", ")));
  }
}
