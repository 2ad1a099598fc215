package io.ringcall.internal.types;

import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedTypeVariable;
import java.lang.reflect.AnnotatedWildcardType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A generic type with its variables replaced. One that nothing binds becomes {@code Object}.
 *
 * @param arguments the type arguments, or an array's element type
 * @param nullable whether a value of it may be null
 */
public record JavaType(Class<?> raw, List<JavaType> arguments, boolean nullable) {
  /** A class about which no declaration says more. */
  public static JavaType of(Class<?> raw) {
    return raw.isArray()
        ? arrayOf(of(raw.getComponentType()))
        : new JavaType(raw, List.of(), !raw.isPrimitive());
  }

  /** Resolves the type of a field, parameter, component or method that this type declares. */
  public JavaType resolve(AnnotatedType type, AnnotatedElement declaration) {
    JavaType resolved = resolve(type, Nullness.isMarked(declaration));
    return Nullness.statedBy(declaration).map(resolved::withNullable).orElse(resolved);
  }

  /** The type argument at {@code index}, or {@code Object} if this type is raw. */
  public JavaType argument(int index) {
    return index >= 0 && index < arguments.size() ? arguments.get(index) : of(Object.class);
  }

  public JavaType withNullable(boolean mayBeNull) {
    return new JavaType(raw, arguments, mayBeNull && !raw.isPrimitive());
  }

  /** The superclass and interfaces, with the arguments that this type gives them. */
  public List<JavaType> parents() {
    List<AnnotatedType> parents = new ArrayList<>(Arrays.asList(raw.getAnnotatedInterfaces()));
    if (raw.getAnnotatedSuperclass() != null) {
      parents.add(0, raw.getAnnotatedSuperclass());
    }
    return parents.stream().map(parent -> resolve(parent, Nullness.isMarked(raw))).toList();
  }

  /** This type as {@code ancestor} sees it, which must be this type's class or one above it. */
  public JavaType as(Class<?> ancestor) {
    return raw == ancestor
        ? this
        : parents().stream()
            .filter(parent -> ancestor.isAssignableFrom(parent.raw))
            .findFirst()
            .orElseThrow()
            .as(ancestor);
  }

  /** A direct subtype, with the arguments that make it a subtype of this type. */
  public JavaType subtype(Class<?> child) {
    List<Type> parents = new ArrayList<>(Arrays.asList(child.getGenericInterfaces()));
    parents.add(child.getGenericSuperclass());
    Type link =
        parents.stream()
            .filter(parent -> parent instanceof ParameterizedType p && p.getRawType() == raw)
            .findFirst()
            .orElse(raw);
    List<JavaType> inferred =
        Arrays.stream(child.getTypeParameters())
            .map(variable -> valueOf(variable, link).orElse(of(Object.class)))
            .toList();
    return new JavaType(child, inferred, false);
  }

  /** The same type as reflection would give it. */
  public Type toType() {
    return GenericTypes.of(this);
  }

  /** What {@code variable} stands for, if {@code pattern} is to be this type. */
  private Optional<JavaType> valueOf(Type variable, Type pattern) {
    if (pattern.equals(variable)) {
      return Optional.of(this);
    }
    Optional<JavaType> found = Optional.empty();
    if (pattern instanceof ParameterizedType generic && generic.getRawType() == raw) {
      Type[] patterns = generic.getActualTypeArguments();
      for (int i = 0; i < patterns.length && found.isEmpty(); i++) {
        found = argument(i).valueOf(variable, patterns[i]);
      }
    }
    return found;
  }

  private JavaType resolve(AnnotatedType type, boolean marked) {
    JavaType resolved = withoutOwnAnnotations(type, marked);
    return Nullness.statedBy(type).map(resolved::withNullable).orElse(resolved);
  }

  private JavaType withoutOwnAnnotations(AnnotatedType type, boolean marked) {
    if (type instanceof AnnotatedWildcardType wildcard) {
      return resolve(wildcard.getAnnotatedUpperBounds()[0], marked);
    }
    if (type instanceof AnnotatedTypeVariable variable) {
      JavaType bound =
          argument(Arrays.<Type>asList(raw.getTypeParameters()).indexOf(variable.getType()));
      boolean admitsNull = Nullness.statedBy(variable.getAnnotatedBounds()[0]).orElse(!marked);
      return bound.withNullable(bound.nullable && admitsNull);
    }
    if (type instanceof AnnotatedArrayType array) {
      return arrayOf(resolve(array.getAnnotatedGenericComponentType(), marked))
          .withNullable(!marked);
    }
    if (type instanceof AnnotatedParameterizedType generic) {
      return new JavaType(
          (Class<?>) ((ParameterizedType) generic.getType()).getRawType(),
          Arrays.stream(generic.getAnnotatedActualTypeArguments())
              .map(argument -> resolve(argument, marked))
              .toList(),
          !marked);
    }
    return of((Class<?>) type.getType()).withNullable(!marked);
  }

  private static JavaType arrayOf(JavaType element) {
    return new JavaType(element.raw.arrayType(), List.of(element), true);
  }
}
