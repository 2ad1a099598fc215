package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.ringcall.Blocking;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.FireAndForget;
import io.ringcall.FunctionName;
import io.ringcall.FunctionPrefix;
import io.ringcall.ResultLength;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class RemoteInterfaceTest {
  record User(String name) {}

  record Growing<T>(Optional<Growing<List<T>>> next) {}

  interface Repository<T, I> {
    Mono<T> find(I id);

    Flux<? extends T> all();

    Mono<Void> save(T value);
  }

  @FunctionPrefix("health.")
  interface Health {
    @FireAndForget
    Mono<Void> ping();
  }

  interface ById<T> extends Repository<T, Long> {}

  @FunctionPrefix("users.")
  interface Users extends ById<User>, Health {
    @Override
    @FunctionName("put")
    Mono<Void> save(User value);

    @Blocking
    Mono<Integer> sum(int... values);

    @Override
    String toString();

    default Mono<User> first() {
      return find(1L);
    }

    static String kind() {
      return "users";
    }
  }

  static class Store implements Users {
    @Override
    @Blocking
    public Mono<User> find(Long id) {
      return Mono.just(new User("u" + id));
    }

    @Override
    public Flux<User> all() {
      return null;
    }

    @Override
    public Mono<Void> save(User value) {
      throw new UnsupportedOperationException("full");
    }

    @Override
    public Mono<Integer> sum(int... values) {
      return Mono.just(IntStream.of(values).sum());
    }

    @Override
    public Mono<Void> ping() {
      return Mono.empty();
    }
  }

  /** Overrides without the annotation, as a generated subclass does. */
  static final class Wrapped extends Store {
    @Override
    public Mono<User> find(Long id) {
      return super.find(id).hide();
    }

    @Override
    @Blocking
    public Flux<User> all() {
      return Flux.empty();
    }
  }

  interface Left {
    Mono<Void> same(String text);
  }

  interface Right<T> {
    Mono<Void> same(T text);
  }

  interface Both extends Left, Right<String> {}

  interface Renamed {
    Mono<Void> f(int a);

    @FunctionName("g")
    Mono<Void> f(long a);
  }

  private static RemoteMethod users(String name) {
    return Wire.method(Users.class, name, CodecRegistry.empty());
  }

  @Test
  void bindsInheritedAndGenericMethodsOnly() {
    assertThat(RemoteInterface.methods(Users.class, CodecRegistry.empty()))
        .map(method -> method.function().name() + Signature.of(method.function()))
        .containsExactly(
            "health.ping() -> void",
            "users.all() -> stream {string}",
            "users.find(i64) -> {string}",
            "users.put({string}) -> void",
            "users.sum(i32[]) -> i32");
    assertThat(RemoteInterface.methods(Renamed.class, CodecRegistry.empty())).hasSize(2);
  }

  @Test
  void aMethodInheritedTwiceIsOneFunction() {
    assertThat(RemoteInterface.methods(Both.class, CodecRegistry.empty()))
        .singleElement()
        .satisfies(method -> assertThat(method.declarations()).hasSize(2));
  }

  @Test
  void tellsKindsOfResultApart() {
    assertThat(users("ping").function().kind()).isEqualTo(Kind.FIRE_AND_FORGET);
    assertThat(Payloads.hasResult(users("ping").function())).isFalse();
    assertThat(users("save").function().kind()).isEqualTo(Kind.UNARY);
    assertThat(Payloads.hasResult(users("find").function())).isTrue();
    assertThat(Wire.encode(users("ping").function(), (Object[]) null)).isEmpty();
  }

  @Test
  void invokesAndThrowsWhatTheMethodThrew() {
    Store store = new Store();
    assertThat(Mono.from(users("find").invoke(store, new Object[] {7L})).block())
        .isEqualTo(new User("u7"));
    assertThat(Mono.from(users("sum").invoke(store, new Object[] {new int[] {1, 2}})).block())
        .isEqualTo(3);
    assertThat(Mono.from(users("ping").invoke(store, null)).block()).isNull();
    assertThatThrownBy(() -> users("save").invoke(store, new Object[] {new User("a")}))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessage("full");
    assertThatThrownBy(() -> users("all").invoke(store, null))
        .hasMessageContaining("Users.all returned null");
  }

  @Test
  void findsBlockingOnEitherSide() {
    assertThat(users("sum").isBlocking(Store.class)).isTrue();
    assertThat(users("find").isBlocking(Store.class)).isTrue();
    assertThat(users("find").isBlocking(Wrapped.class)).isTrue();
    assertThat(users("save").isBlocking(Store.class)).isFalse();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> users("all").isBlocking(Wrapped.class))
        .withMessageStartingWith("Users.all: @Blocking");
  }

  interface OldFuture {
    Future<Integer> f();
  }

  interface Threads {
    Mono<Void> f(List<Thread> threads);
  }

  interface Variable {
    <T> Mono<T> f();
  }

  interface Endless {
    Mono<Growing<String>> f();
  }

  interface Overloaded {
    Mono<Void> f(int a);

    Mono<Void> f(long a);
  }

  interface Colliding {
    Mono<Void> costarring();

    Mono<Void> liquid();
  }

  interface BadName {
    @FunctionName("a b")
    Mono<Void> f();
  }

  interface ForgetsResult {
    @FireAndForget
    Mono<Integer> f();
  }

  interface BlockingStream {
    @Blocking
    Flux<Integer> f();
  }

  interface LongLength {
    Mono<int[]> f(@ResultLength long n);
  }

  interface TwoLengths {
    Mono<int[]> f(@ResultLength int m, @ResultLength int n);
  }

  interface LengthOfScalar {
    Mono<Integer> f(@ResultLength int n);
  }

  interface NamedDefault {
    @FunctionName("g")
    default Mono<Void> f() {
      return Mono.empty();
    }
  }

  interface Other {
    @FunctionName("other")
    Mono<Void> same(String text);
  }

  interface Torn extends Left, Other {}

  static Stream<Arguments> refused() {
    return Stream.of(
        arguments(Store.class, "is not an interface"),
        arguments(OldFuture.class, "OldFuture.f: a remote method may return a value, Mono"),
        arguments(
            Threads.class, "Threads.f: parameter threads: list element: java.lang.Thread cannot"),
        arguments(Variable.class, "Variable.f: result: java.lang.Object cannot travel"),
        arguments(Endless.class, "nested more than 100 deep"),
        arguments(Overloaded.class, "Overloaded.f(long)"),
        arguments(Colliding.class, "have the same id"),
        arguments(BadName.class, "BadName.f: a function's name"),
        arguments(ForgetsResult.class, "ForgetsResult.f: @FireAndForget"),
        arguments(BlockingStream.class, "BlockingStream.f: @Blocking"),
        arguments(LongLength.class, "LongLength.f: @ResultLength"),
        arguments(TwoLengths.class, "TwoLengths.f: @ResultLength"),
        arguments(LengthOfScalar.class, "LengthOfScalar.f: @ResultLength"),
        arguments(NamedDefault.class, "NamedDefault.f: only abstract methods"),
        arguments(Torn.class, "are different functions"));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void refusesByName(Class<?> type, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RemoteInterface.methods(type, CodecRegistry.empty()))
        .withMessageContaining(message);
  }
}
