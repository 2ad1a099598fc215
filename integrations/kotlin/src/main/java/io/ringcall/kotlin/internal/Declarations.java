package io.ringcall.kotlin.internal;

import io.ringcall.internal.types.JavaType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.KType;
import kotlin.reflect.KTypeParameter;
import kotlin.reflect.KTypeProjection;
import kotlin.reflect.full.KCallables;
import kotlin.reflect.full.KClasses;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;

/** Asks kotlin-reflect for the names and the nullness that only Kotlin's metadata has. */
final class Declarations {
  private Declarations() {}

  static JavaType propertyType(Class<?> owner, String name, JavaType seen) {
    return KClasses.getDeclaredMemberProperties(JvmClassMappingKt.getKotlinClass(owner)).stream()
        .filter(property -> property.getName().equals(name))
        .findFirst()
        .map(property -> refine(seen, property.getReturnType()))
        .orElse(seen);
  }

  static JavaType parameterType(Method method, int index, JavaType seen) {
    return parameter(method, index)
        .map(parameter -> refine(seen, parameter.getType()))
        .orElse(seen);
  }

  static @Nullable String parameterName(Executable executable, int index) {
    return parameter(executable, index).map(KParameter::getName).orElse(null);
  }

  static JavaType returnType(Method method, JavaType seen) {
    return function(method).map(function -> refine(seen, function.getReturnType())).orElse(seen);
  }

  private static Optional<KParameter> parameter(Executable executable, int index) {
    return function(executable)
        .flatMap(
            function ->
                function.getParameters().stream()
                    .filter(
                        parameter -> !parameter.equals(KCallables.getInstanceParameter(function)))
                    .skip(index)
                    .findFirst());
  }

  private static Optional<KFunction<?>> function(Executable executable) {
    return Optional.ofNullable(
        executable instanceof Method method
            ? ReflectJvmMapping.getKotlinFunction(method)
            : ReflectJvmMapping.getKotlinFunction((Constructor<?>) executable));
  }

  /** A type variable is as nullable as what it stands for, which {@code seen} has already. */
  private static JavaType refine(JavaType seen, KType declared) {
    if (declared.getClassifier() instanceof KTypeParameter) {
      return seen.withNullable(seen.nullable() || declared.isMarkedNullable());
    }
    List<KTypeProjection> projections = declared.getArguments();
    List<JavaType> arguments =
        IntStream.range(0, seen.arguments().size())
            .mapToObj(
                i -> {
                  KType argument = i < projections.size() ? projections.get(i).getType() : null;
                  return argument == null ? seen.argument(i) : refine(seen.argument(i), argument);
                })
            .toList();
    return new JavaType(seen.raw(), arguments, false).withNullable(declared.isMarkedNullable());
  }
}
