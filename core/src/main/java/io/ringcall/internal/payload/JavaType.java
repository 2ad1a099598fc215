package io.ringcall.internal.payload;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;

/** A generic type with its variables replaced. One that nothing binds becomes {@code Object}. */
record JavaType(Class<?> raw, List<JavaType> arguments) {
  static JavaType of(Class<?> raw) {
    return new JavaType(raw, List.of());
  }

  /** Resolves a type that is written inside the declaration of this one. */
  JavaType resolve(Type type) {
    if (type instanceof Class<?> plain) {
      return of(plain);
    }
    if (type instanceof ParameterizedType generic) {
      return new JavaType(
          (Class<?>) generic.getRawType(),
          Arrays.stream(generic.getActualTypeArguments()).map(this::resolve).toList());
    }
    if (type instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0]);
    }
    if (type instanceof GenericArrayType array) {
      return of(resolve(array.getGenericComponentType()).raw.arrayType());
    }
    return argument(Arrays.<Type>asList(raw.getTypeParameters()).indexOf(type));
  }

  JavaType argument(int index) {
    return index >= 0 && index < arguments.size() ? arguments.get(index) : of(Object.class);
  }
}
