package io.ringcall.kotlin.internal;

import io.ringcall.internal.types.JavaForms;
import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.Language;
import io.ringcall.internal.types.MethodForm;
import io.ringcall.internal.types.StreamForm;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedWildcardType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Kotlin. The command line's jar holds this module without Kotlin's libraries, so this class knows
 * their types by name, and uses each library only where it is present.
 */
public final class KotlinLanguage implements Language {
  private static final String FLOW = "kotlinx.coroutines.flow.Flow";

  private final boolean hasReflection = isPresent("kotlin.reflect.jvm.ReflectJvmMapping");
  private final boolean hasCoroutines = isPresent("kotlinx.coroutines.reactor.MonoKt");

  /** For the service loader. */
  public KotlinLanguage() {}

  @Override
  public boolean wrote(Class<?> type) {
    return Arrays.stream(type.getDeclaredAnnotations())
        .anyMatch(annotation -> annotation.annotationType().getName().equals("kotlin.Metadata"));
  }

  @Override
  public JavaType propertyType(Class<?> owner, String name, JavaType seen) {
    return hasReflection ? Declarations.propertyType(owner, name, seen) : seen;
  }

  @Override
  public JavaType parameterType(Method method, int index, JavaType seen) {
    return hasReflection ? Declarations.parameterType(method, index, seen) : seen;
  }

  @Override
  public String parameterName(Executable executable, int index) {
    String name = hasReflection ? Declarations.parameterName(executable, index) : null;
    return name != null ? name : Language.super.parameterName(executable, index);
  }

  @Override
  public @Nullable StreamForm streamFormOf(Class<?> parameter) {
    return isFlow(parameter) ? FlowForm.ofParameter() : Language.super.streamFormOf(parameter);
  }

  @Override
  public MethodForm formOf(Method method, JavaType owner) {
    AnnotatedType resumedWith = resumedWith(method);
    JavaType seen =
        owner.resolve(resumedWith != null ? resumedWith : method.getAnnotatedReturnType(), method);
    JavaType returned = hasReflection ? Declarations.returnType(method, seen) : seen;
    if (resumedWith != null) {
      return UnitForm.around(SuspendForm.of(method, returned, hasCoroutines));
    }
    return isFlow(returned.raw())
        ? FlowForm.ofResults(returned.argument(0))
        : UnitForm.around(JavaForms.of(method, returned));
  }

  /** The T of a suspend function's last parameter, {@code Continuation<? super T>}, or null. */
  private static @Nullable AnnotatedType resumedWith(Method method) {
    int last = method.getParameterCount() - 1;
    if (last < 0
        || !method.getParameterTypes()[last].getName().equals("kotlin.coroutines.Continuation")) {
      return null;
    }
    AnnotatedType argument =
        ((AnnotatedParameterizedType) method.getAnnotatedParameterTypes()[last])
            .getAnnotatedActualTypeArguments()[0];
    return argument instanceof AnnotatedWildcardType wildcard
        ? wildcard.getAnnotatedLowerBounds()[0]
        : argument;
  }

  private boolean isFlow(Class<?> type) {
    boolean flow = type.getName().equals(FLOW);
    if (flow && !hasCoroutines) {
      throw new IllegalArgumentException(
          "a Flow needs kotlinx-coroutines-reactor on the class path");
    }
    return flow;
  }

  private static boolean isPresent(String className) {
    try {
      Class.forName(className, false, KotlinLanguage.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
