package io.ringcall.internal.types;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Member;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads nullness annotations. They are known by name, as many libraries have their own. */
final class Nullness {
  private static final Set<String> NULLABLE = Set.of("Nullable", "CheckForNull");
  private static final Set<String> NON_NULL = Set.of("NonNull", "Nonnull");

  private Nullness() {}

  /** Whether the element's own annotations allow null, if they say. */
  static Optional<Boolean> statedBy(AnnotatedElement element) {
    if (element instanceof RecordComponent component) {
      // An annotation that predates records lands on the accessor, and not on the component.
      return statedBy(component.getAccessor());
    }
    if (has(element, NULLABLE)) {
      return Optional.of(true);
    }
    return has(element, NON_NULL) ? Optional.of(false) : Optional.empty();
  }

  /** Whether the element is inside JSpecify's {@code NullMarked}. */
  static boolean isMarked(AnnotatedElement element) {
    return scopesOf(element)
        .filter(scope -> has(scope, Set.of("NullMarked", "NullUnmarked")))
        .findFirst()
        .filter(scope -> has(scope, Set.of("NullMarked")))
        .isPresent();
  }

  /** The element and all that encloses it, from the inside out. */
  private static Stream<AnnotatedElement> scopesOf(AnnotatedElement element) {
    Stream<AnnotatedElement> outer;
    if (element instanceof Parameter parameter) {
      outer = scopesOf(parameter.getDeclaringExecutable());
    } else if (element instanceof RecordComponent component) {
      outer = scopesOf(component.getDeclaringRecord());
    } else if (element instanceof Member member) {
      outer = scopesOf(member.getDeclaringClass());
    } else {
      Class<?> type = (Class<?>) element;
      outer =
          type.getEnclosingClass() != null
              ? scopesOf(type.getEnclosingClass())
              : Stream.concat(Stream.ofNullable(type.getPackage()), Stream.of(type.getModule()));
    }
    return Stream.concat(Stream.of(element), outer);
  }

  private static boolean has(AnnotatedElement element, Set<String> names) {
    return Arrays.stream(element.getDeclaredAnnotations())
        .map(Annotation::annotationType)
        .anyMatch(type -> names.contains(type.getSimpleName()));
  }
}
