package io.ringcall.testkit;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * A device whose service is the test, which holds, answers, fails or drops each call.
 *
 * <pre>{@code
 * try (ScriptedDevice scripted = ScriptedDevice.of(Calculator.class)) {
 *   StepVerifier.withVirtualTime(() -> scripted.proxy(Calculator.class).addThem(19, 23))
 *       .thenAwait(Duration.ofSeconds(4))
 *       .then(() -> scripted.nextCall().answer(42))
 *       .expectNext(42)
 *       .verifyComplete();
 * }
 * }</pre>
 *
 * <p>A real {@link Device} calls a real {@link Server}, so codecs, slots, waiting and deadlines are
 * those of production. Their loop has no thread: it runs on whichever gives it work, so that a step
 * of a single-threaded test has had all its effects when it returns. Its time is Reactor's, virtual
 * or real, whether the device was made before virtual time began or after. Thread-safe.
 */
public final class ScriptedDevice implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final StoppableClock clock = new StoppableClock(new ReactorClock());
  private final ReceivedCalls log = new ReceivedCalls();
  private final AtomicReference<@Nullable AssertionError> scriptFailure = new AtomicReference<>();
  private final ScriptedListener listener;
  private final Server server;
  private final Device device;
  private volatile Consumer<? super ScriptedCall> script = call -> {};

  private ScriptedDevice(Builder builder) {
    Service.Builder functions = Service.builder();
    builder.functions().forEach(function -> serve(functions, function));
    Service service = functions.build();
    listener = ScriptedTransport.open(clock);
    try {
      // Each step is complete when it returns, as this thread turns the loop.
      server = Server.builder(address()).options(builder.options).bind(service).toFuture().join();
      Device.Builder caller = Device.builder(address());
      builder.interceptors.forEach(caller::interceptor);
      device = caller.options(builder.options).codecs(builder.codecs).build();
    } catch (RuntimeException e) {
      ScriptedTransport.close(listener);
      throw e.getCause() instanceof IllegalArgumentException badOption ? badOption : e;
    }
  }

  /**
   * Scripts the methods of one interface.
   *
   * @throws IllegalArgumentException naming a method that cannot travel
   */
  public static ScriptedDevice of(Class<?> type) {
    return builder().add(type).build();
  }

  /** As {@link #of(Class)}, with these codecs at both ends. */
  public static ScriptedDevice of(Class<?> type, CodecRegistry codecs) {
    return builder().add(type).codecs(codecs).build();
  }

  /** Scripts one function. */
  public static ScriptedDevice of(DeviceFunction<?, ?> function) {
    return builder().add(function).build();
  }

  /** Scripts one function that streams an argument, and has one result. */
  public static ScriptedDevice of(DeviceFunction.WithItems<?, ?, ?> function) {
    return builder().add(function).build();
  }

  /** Starts a device that has options, codecs or several interfaces and functions. */
  public static Builder builder() {
    return new Builder();
  }

  /** The device to hand to the code under test. It is already connected. */
  public Device device() {
    return device;
  }

  /** Short for {@code device().proxy(type)}. */
  public <T> T proxy(Class<T> type) {
    return device.proxy(type);
  }

  /**
   * An address in this JVM, for code that builds its own {@link Device}. It already has a query
   * string, so add options with {@code &}.
   */
  public String address() {
    return listener.fullAddress();
  }

  /**
   * The oldest call that this method has not yet returned. In case another thread is making it,
   * this waits for up to ten real seconds, unless the current thread must not block.
   *
   * @throws AssertionError if there is none
   */
  public ScriptedCall nextCall() {
    boolean mayWait = !listener.loop.inLoop() && !Schedulers.isInNonBlockingThread();
    ScriptedCall call = log.take(mayWait ? PATIENCE : Duration.ZERO);
    if (call == null) {
      throw new AssertionError(
          "no further call has reached %s; it has had %s, and %d wait for a slot or a connection"
              .formatted(this, calls(), device.stats().waiting()));
    }
    return call;
  }

  /** Every call that has arrived so far, in order. One that waits for a slot has not. */
  public List<ScriptedCall> calls() {
    return log.all();
  }

  /**
   * Gives each call from now on to this script as it arrives, in place of any earlier script. It
   * runs on the loop and must not block; a call that it does not end stays held. If it throws, the
   * call fails, and so does {@link #close}.
   */
  public ScriptedDevice onCall(Consumer<? super ScriptedCall> script) {
    this.script = Objects.requireNonNull(script, "script");
    return this;
  }

  /**
   * Closes the device and its service. Unfinished calls fail.
   *
   * @throws AssertionError if a script has thrown
   */
  @Override
  public void close() {
    device.close();
    server.close();
    ScriptedTransport.close(listener);
    AssertionError failure = scriptFailure.getAndSet(null);
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public String toString() {
    return device.toString();
  }

  StoppableClock clock() {
    return clock;
  }

  private void serve(Service.Builder service, Scripted scripted) {
    BiFunction<@Nullable Object, @Nullable Flux<Object>, Flux<Object>> hold =
        (argument, items) ->
            Flux.create(
                results -> {
                  ScriptedCall call =
                      new ScriptedCall(
                          scripted.arguments(argument),
                          items,
                          scripted.resultType(),
                          results,
                          listener::dropConnections);
                  log.add(call);
                  runScript(call);
                });
    DeviceFunction.WithItems<@Nullable Object, Object, Object> withItems = scripted.withItems();
    if (withItems != null && scripted.stream()) {
      service.handleStream(withItems, hold);
    } else if (withItems != null) {
      service.handle(withItems, hold.andThen(Flux::singleOrEmpty));
    } else if (scripted.stream()) {
      service.handleStream(scripted.erased(), argument -> hold.apply(argument, null));
    } else {
      service.handle(scripted.erased(), argument -> hold.apply(argument, null).singleOrEmpty());
    }
  }

  // The code under test may swallow the call's failure, and a failed assertion must not go with it.
  private void runScript(ScriptedCall call) {
    try {
      script.accept(call);
    } catch (RuntimeException | AssertionError e) {
      scriptFailure.compareAndSet(null, new AssertionError("the script threw on " + call, e));
      if (call.isHeld()) {
        call.fail(Reason.HANDLER_FAILED);
      }
    }
  }

  /** One function of the service. A method's arguments come as an array. */
  private record Scripted(
      DeviceFunction<?, ?> function, boolean stream, boolean method, Class<?> resultType) {

    static Scripted of(RemoteMethod remote) {
      Class<?> boxed = MethodType.methodType(remote.resultClass()).wrap().returnType();
      return new Scripted(remote.function(), remote.streaming(), true, boxed);
    }

    @SuppressWarnings("unchecked") // Arguments are only shown, and a wrong result fails its call.
    DeviceFunction<@Nullable Object, Object> erased() {
      return (DeviceFunction<@Nullable Object, Object>) function;
    }

    /** Null unless it streams an argument. */
    @SuppressWarnings("unchecked") // Items are only shown.
    DeviceFunction.@Nullable WithItems<@Nullable Object, Object, Object> withItems() {
      return function.items().map(items -> erased().withItems((Codec<Object>) items)).orElse(null);
    }

    List<@Nullable Object> arguments(@Nullable Object decoded) {
      if (decoded == null) {
        return List.of();
      }
      return method
          ? Collections.unmodifiableList(Arrays.asList((Object[]) decoded))
          : List.of(decoded);
    }
  }

  /** Builds a {@link ScriptedDevice}. */
  public static final class Builder {
    private final List<Class<?>> interfaces = new ArrayList<>();
    private final List<Scripted> functions = new ArrayList<>();
    private final List<DeviceInterceptor> interceptors = new ArrayList<>();
    private Options options = Options.defaults();
    private CodecRegistry codecs = CodecRegistry.empty();

    private Builder() {}

    /** Scripts the methods of an interface. */
    public Builder add(Class<?> type) {
      interfaces.add(Objects.requireNonNull(type, "type"));
      return this;
    }

    /** Scripts a function for {@link Device#call} and {@link Device#callEach}. */
    public Builder add(DeviceFunction<?, ?> function) {
      return add(function, false);
    }

    /** Scripts a function for {@link Device#stream}. */
    public Builder addStream(DeviceFunction<?, ?> function) {
      return add(function, true);
    }

    /** Scripts a function that streams an argument, for {@link Device#call}. */
    public Builder add(DeviceFunction.WithItems<?, ?, ?> function) {
      return add(function.function());
    }

    /** Scripts a two-way stream. */
    public Builder addStream(DeviceFunction.WithItems<?, ?, ?> function) {
      return addStream(function.function());
    }

    /** Adds an interceptor to the device, inside those added before it. */
    public Builder interceptor(DeviceInterceptor interceptor) {
      interceptors.add(Objects.requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** Options for both ends. The clock, {@code loop} and {@code liveness} are the kit's own. */
    public Builder options(Options options) {
      this.options = Objects.requireNonNull(options, "options");
      return this;
    }

    /** The codecs for the user's own types, at both ends. */
    public Builder codecs(CodecRegistry codecs) {
      this.codecs = Objects.requireNonNull(codecs, "codecs");
      return this;
    }

    /**
     * Makes the device, connected.
     *
     * @throws IllegalArgumentException for a method that cannot travel, or options that conflict
     */
    public ScriptedDevice build() {
      return new ScriptedDevice(this);
    }

    private Builder add(DeviceFunction<?, ?> function, boolean stream) {
      Objects.requireNonNull(function, "function");
      functions.add(
          new Scripted(function, stream || function.kind().streamsResults(), false, Object.class));
      return this;
    }

    private List<Scripted> functions() {
      List<Scripted> all = new ArrayList<>(functions);
      for (Class<?> type : interfaces) {
        RemoteInterface.methods(type, codecs).forEach(method -> all.add(Scripted.of(method)));
      }
      return all;
    }
  }
}
