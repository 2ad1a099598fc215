package io.ringcall.internal.payload;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.wire.Status;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The exceptions that a method declares. One travels as its name, its text and its components, so
 * that a caller that does not declare it can still say what happened. Immutable.
 */
public final class DeclaredErrors {
  static final DeclaredErrors NONE = new DeclaredErrors(List.of());

  /**
   * What a caller read.
   *
   * @param exception null if the caller does not declare it
   */
  public record Received(String text, @Nullable Throwable exception) {}

  private record Declared(String name, Class<?> type, Layout layout) {}

  /** Each comes before its superclasses. */
  private final List<Declared> all;

  private DeclaredErrors(List<Declared> all) {
    this.all = all;
  }

  /** A method binds even if one of its exceptions cannot travel, as it did before any could. */
  static DeclaredErrors of(String place, List<JavaType> thrown, Layouts layouts) {
    List<Declared> all = new ArrayList<>();
    Subtypes.of(thrown.stream().filter(type -> !coversFaults(type.raw())).toList())
        .forEach(
            (name, type) -> {
              try {
                all.add(new Declared(name, type.raw(), layouts.ofException(type)));
              } catch (IllegalArgumentException e) {
                Log.warn(
                    "%s: %s will reach callers as HANDLER_FAILED, and not as itself: %s"
                        .formatted(place, name, e.getMessage()));
              }
            });
    all.sort(Comparator.comparing((Declared each) -> depthOf(each.type)).reversed());
    return new DeclaredErrors(List.copyOf(all));
  }

  /** A call fails with a DeviceCallException whose cause is the declared one, which this takes. */
  Publisher<Object> asThemselves(Publisher<Object> call) {
    if (all.isEmpty()) {
      return call;
    }
    return call instanceof Mono<Object> one
        ? one.onErrorMap(DeclaredErrors::unwrapped)
        : Flux.from(call).onErrorMap(DeclaredErrors::unwrapped);
  }

  /** The declared exception that a handler failed with, out of any wrapper, or null. */
  public @Nullable Throwable find(Throwable failure) {
    Throwable error = Exceptions.unwrap(failure);
    boolean wrapper =
        error instanceof CompletionException || error instanceof UndeclaredThrowableException;
    Throwable cause = error.getCause();
    if (wrapper && cause != null) {
      return find(cause);
    }
    return declarationOf(error).isPresent() ? error : null;
  }

  /** What a caller is told about an exception that {@link #find} gave, if it cannot rebuild it. */
  public String describe(Throwable error) {
    String name = declarationOf(error).orElseThrow().name;
    return error.getMessage() == null ? name : name + ": " + error.getMessage();
  }

  /** Writes an exception that {@link #find} gave. */
  public void write(Throwable error, SlotWriter writer) {
    Declared declared = declarationOf(error).orElseThrow();
    writer.writeString(declared.name);
    writer.writeString(describe(error));
    declared.layout.write(error, writer);
  }

  public Received read(SlotReader reader) {
    String name = reader.readString();
    String text = reader.readString();
    for (Declared declared : all) {
      if (declared.name.equals(name)) {
        return new Received(text, (Throwable) declared.layout.read(reader));
      }
    }
    return new Received(text, null);
  }

  List<Member> members() {
    return all.stream().map(each -> new Member(each.name, each.layout.shape)).toList();
  }

  /** Keeps those that both ends declare, in versions that match. */
  DeclaredErrors resolve(List<Member> theirs, Resolver resolver) {
    List<Declared> common = new ArrayList<>();
    for (Declared ours : all) {
      Part part = new Part(ours.name, ours.layout, false);
      theirs.stream()
          .filter(
              member -> member.name().equals(ours.name) && resolver.agrees(part, member.shape()))
          .findFirst()
          .map(member -> resolver.resolve(ours.layout, member.shape()))
          .ifPresent(layout -> common.add(new Declared(ours.name, ours.type, layout)));
    }
    return new DeclaredErrors(List.copyOf(common));
  }

  private static Throwable unwrapped(Throwable error) {
    Throwable cause = error.getCause();
    return cause != null
            && error instanceof DeviceCallException failure
            && failure.status() == Status.DECLARED_ERROR
        ? cause
        : error;
  }

  private Optional<Declared> declarationOf(Throwable error) {
    return all.stream().filter(declared -> declared.type.isInstance(error)).findFirst();
  }

  /**
   * "throws Exception" is no contract: it would send every bug's text, and keep it out of the log.
   */
  private static boolean coversFaults(Class<?> type) {
    return type.isAssignableFrom(DeviceCallException.class) || type == Error.class;
  }

  private static int depthOf(Class<?> type) {
    return type == Throwable.class ? 0 : 1 + depthOf(type.getSuperclass());
  }
}
