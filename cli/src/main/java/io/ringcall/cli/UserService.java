package io.ringcall.cli;

import io.ringcall.server.Service;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Makes a service of a user's class. */
final class UserService {
  private UserService() {}

  static Service load(String className, @Nullable String classPath) {
    ClassLoader loader = UserService.class.getClassLoader();
    try {
      if (classPath != null) {
        // Never closed: handlers load classes for as long as the process serves.
        loader = new URLClassLoader(urlsOf(classPath), loader);
        Thread.currentThread().setContextClassLoader(loader);
      }
      return serviceOf(Class.forName(className, false, loader));
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "--class %s is not %s"
              .formatted(
                  className,
                  classPath == null ? "on the class path; give --class-path" : "in " + classPath),
          e);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read --class-path " + classPath + ": " + e, e);
    }
  }

  private static Service serviceOf(Class<?> type) {
    if (Supplier.class.isAssignableFrom(type)) {
      Object supplied = construct(type, instance -> ((Supplier<?>) instance).get());
      Subcommand.require(
          supplied instanceof Service,
          "--class %s supplies %s, not a Service".formatted(type.getName(), supplied));
      return (Service) supplied;
    }
    List<Class<?>> reactive = interfacesOf(type, UserService::isReactive);
    List<Class<?>> interfaces =
        reactive.isEmpty() ? interfacesOf(type, UserService::isUsers) : reactive;
    Subcommand.require(
        !interfaces.isEmpty(),
        "--class %s is no Supplier<Service>, and implements no interface of its own"
            .formatted(type.getName()));
    Object instance = construct(type, Function.identity());
    Service.Builder builder = Service.builder();
    interfaces.forEach(remote -> add(builder, remote, instance));
    return builder.build();
  }

  private static <T> void add(Service.Builder builder, Class<T> type, Object instance) {
    builder.add(type, type.cast(instance));
  }

  /** Leaves out an interface that another extends, or its functions would be served twice. */
  private static List<Class<?>> interfacesOf(Class<?> type, Predicate<Class<?>> wanted) {
    Set<Class<?>> found = new LinkedHashSet<>();
    for (Class<?> ancestor = type; ancestor != null; ancestor = ancestor.getSuperclass()) {
      Arrays.stream(ancestor.getInterfaces()).filter(wanted).forEach(found::add);
    }
    return found.stream()
        .filter(
            one -> found.stream().noneMatch(other -> other != one && one.isAssignableFrom(other)))
        .toList();
  }

  /**
   * Any interface could be a plain one, so those count only where the class has no reactive one.
   */
  private static boolean isUsers(Class<?> type) {
    return !type.getPackageName().startsWith("java.") && type.getMethods().length > 0;
  }

  private static boolean isReactive(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(method -> Modifier.isAbstract(method.getModifiers()))
        .anyMatch(method -> Publisher.class.isAssignableFrom(method.getReturnType()));
  }

  /** Runs the user's code, whose exceptions are failures and not wrong usage. */
  private static Object construct(Class<?> type, Function<Object, ?> then) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return then.apply(constructor.newInstance());
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw new CommandFailure("cannot start " + type.getName() + ": " + e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "--class %s must be a concrete class with a constructor that takes nothing"
              .formatted(type.getName()),
          e);
    } catch (RuntimeException e) {
      throw new CommandFailure("cannot start " + type.getName() + ": " + e);
    }
  }

  private static URL[] urlsOf(String classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      for (Path path : expand(entry)) {
        urls.add(path.toRealPath().toUri().toURL());
      }
    }
    return urls.toArray(URL[]::new);
  }

  private static List<Path> expand(String entry) throws IOException {
    if (!entry.endsWith("*")) {
      return List.of(Path.of(entry));
    }
    try (Stream<Path> files = Files.list(Path.of(entry.substring(0, entry.length() - 1)))) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }
}
