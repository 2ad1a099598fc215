package io.ringcall.internal.types;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/**
 * What a JVM language knows about its own classes, and Java's reflection does not. The defaults are
 * Java's. A module provides one as a service.
 */
public interface Language {
  /** The language that {@code type} was written in. */
  static Language of(Class<?> type) {
    return Installed.ALL.stream()
        .filter(language -> language.wrote(type))
        .findFirst()
        .orElse(Installed.JAVA);
  }

  boolean wrote(Class<?> type);

  /** The type of a property that {@code owner} declares, given what Java sees of it. */
  default JavaType propertyType(Class<?> owner, String name, JavaType seen) {
    return seen;
  }

  /** The type of a method's parameter, given what Java sees of it. */
  default JavaType parameterType(Method method, int index, JavaType seen) {
    return seen;
  }

  /** The name of a parameter, or an empty string if the compiler did not keep it. */
  default String parameterName(Executable executable, int index) {
    Parameter parameter = executable.getParameters()[index];
    return parameter.isNamePresent() ? parameter.getName() : "";
  }

  /** How a parameter of this class is streamed, or null if it is an ordinary one. */
  default @Nullable StreamForm streamFormOf(Class<?> parameter) {
    return parameter == Flux.class || parameter == Publisher.class ? StreamForm.REACTIVE : null;
  }

  /** The form of a method. {@code owner} is its interface, with that one's type arguments. */
  default MethodForm formOf(Method method, JavaType owner) {
    return JavaForms.of(method, owner.resolve(method.getAnnotatedReturnType(), method));
  }

  /** The languages, which are looked for once. */
  final class Installed {
    private static final Language JAVA = type -> true;
    private static final List<Language> ALL =
        ServiceLoader.load(Language.class, Language.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();

    private Installed() {}
  }
}
