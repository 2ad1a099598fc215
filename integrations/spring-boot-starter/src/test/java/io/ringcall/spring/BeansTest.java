package io.ringcall.spring;

import static io.ringcall.spring.Contexts.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.client.RemoteFunction;
import io.ringcall.contract.Logged;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.ServerInterceptor;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

/** Which beans are served, injected and picked up. */
class BeansTest {
  public interface Calculator {
    Mono<Integer> addThem(int a, int b);

    Flux<Integer> count(int n);

    Mono<String> threadName();

    Mono<Integer> neverAnswer();
  }

  public interface Squares {
    Mono<BigInteger> square(BigInteger n);
  }

  @RingcallService
  public static class Sums implements Calculator, ReactiveHealthIndicator {
    @Override
    public Mono<Integer> addThem(int a, int b) {
      return Mono.just(a + b);
    }

    @Override
    public Flux<Integer> count(int n) {
      return Flux.range(0, n);
    }

    @Override
    @Blocking
    public Mono<String> threadName() {
      return Mono.just(Thread.currentThread().getName());
    }

    @Override
    public Mono<Integer> neverAnswer() {
      return Mono.never();
    }

    @Override
    public Mono<Health> health() {
      return Mono.just(Health.up().build());
    }
  }

  record User(@RingcallClient("self") Calculator calculator) {}

  static class FieldUser {
    @RingcallClient("self")
    Calculator calculator;

    @RingcallClient("self")
    Device device;
  }

  private final ApplicationContextRunner runner =
      Contexts.callingItself().withBean(Sums.class).withBean(User.class);

  @Test
  void injectsParametersAndFieldsBesideALocalBeanOfTheSameType() {
    runner
        .withBean(FieldUser.class)
        .run(
            context -> {
              FieldUser fields = context.getBean(FieldUser.class);
              assertThat(context.getBean(Calculator.class)).isInstanceOf(Sums.class);
              assertThat(context.getBean(User.class).calculator()).isNotInstanceOf(Sums.class);
              assertThat(context.getBean(User.class).calculator().addThem(19, 23).block())
                  .isEqualTo(42);
              assertThat(fields.calculator.addThem(1, 2).block()).isEqualTo(3);
              assertThat(fields.device.functions().block())
                  .extracting(RemoteFunction::name)
                  .containsExactlyInAnyOrder("addThem", "count", "threadName", "neverAnswer");
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void servesThroughAopProxiesAndStillSeesBlocking(boolean subclass) {
    List<String> advised = new CopyOnWriteArrayList<>();
    MethodInterceptor advice =
        call -> {
          advised.add(call.getMethod().getName());
          return call.proceed();
        };
    BeanPostProcessor weaver =
        new BeanPostProcessor() {
          @Override
          public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Sums)) {
              return bean;
            }
            ProxyFactory factory = new ProxyFactory(bean);
            factory.setProxyTargetClass(subclass);
            factory.addAdvice(advice);
            return factory.getProxy();
          }
        };
    runner
        .withBean(BeanPostProcessor.class, () -> weaver)
        .run(
            context -> {
              Calculator calculator = context.getBean(User.class).calculator();
              assertThat(calculator.addThem(1, 2).block()).isEqualTo(3);
              assertThat(calculator.count(2).collectList().block()).containsExactly(0, 1);
              assertThat(calculator.threadName().block()).startsWith("ringcall-blocking");
              assertThat(advised).containsExactly("addThem", "count", "threadName");
            });
  }

  static class OwnTypes {
    static final DeviceFunction<byte[], byte[]> ECHO =
        DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());

    @Bean
    @RingcallService(interfaces = Squares.class)
    Squares squares() {
      return n -> Mono.just(n.pow(2));
    }

    @Bean
    ServiceCustomizer echo() {
      return service -> service.handleNow(ECHO, bytes -> bytes);
    }

    @Bean
    Codec<BigInteger> bigIntegers() {
      return new Codec<>() {
        @Override
        public void encode(BigInteger value, PayloadWriter writer) {
          Codec.bytes().encode(value.toByteArray(), writer);
        }

        @Override
        public BigInteger decode(PayloadReader reader) {
          return new BigInteger(Codec.bytes().decode(reader));
        }
      };
    }
  }

  @Test
  void picksUpBeanMethodsCodecsAndCustomizers() {
    Contexts.callingItself()
        .withUserConfiguration(OwnTypes.class, FieldUser.class)
        .run(
            context -> {
              Device device = context.getBean(FieldUser.class).device;
              assertThat(device.proxy(Squares.class).square(BigInteger.TEN).block()).isEqualTo(100);
              assertThat(device.call(OwnTypes.ECHO, new byte[] {7}).block()).containsExactly(7);
            });
  }

  /** Only its declared type matters. */
  static class Unused<T> implements Codec<T> {
    @Override
    public void encode(T value, PayloadWriter writer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public T decode(PayloadReader reader) {
      throw new UnsupportedOperationException();
    }
  }

  static class SomeLists {
    @Bean
    Codec<List<BigInteger>> numbers() {
      return new Unused<>();
    }
  }

  static class AllLists extends Unused<List<?>> {}

  @Test
  void refusesACodecThatWouldGetOtherValuesOrNone() {
    ApplicationContextRunner allLists = Contexts.bare().withBean("one", AllLists.class);

    allLists.run(context -> assertThat(context).hasNotFailed());
    assertFails(allLists.withBean("two", AllLists.class), "'one' and 'two' are both for");
    assertFails(
        Contexts.bare().withUserConfiguration(SomeLists.class),
        "'numbers' is for java.util.List<java.math.BigInteger>");
  }

  static class FinalFieldUser {
    @RingcallClient("self")
    final Calculator calculator;

    FinalFieldUser(Calculator calculator) {
      this.calculator = calculator;
    }
  }

  @Test
  void refusesAFinalFieldWhoseParameterIsNotAnnotated() {
    assertFails(runner.withBean(FinalFieldUser.class), "final field 'calculator'");
    assertFails(Contexts.bare().withBean(FinalFieldUser.class), "lombok.copyableAnnotations");
  }

  record Noting(int order, List<String> notes)
      implements DeviceInterceptor, ServerInterceptor, Ordered {
    @Override
    public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      notes.add("out " + order);
      return next;
    }

    @Override
    public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      notes.add("in " + order);
      return next;
    }

    @Override
    public int getOrder() {
      return order;
    }
  }

  @Test
  void runsInterceptorsInOrder() {
    List<String> notes = new CopyOnWriteArrayList<>();
    runner
        .withBean("second", Noting.class, () -> new Noting(2, notes))
        .withBean("first", Noting.class, () -> new Noting(1, notes))
        .run(context -> context.getBean(User.class).calculator().addThem(1, 2).block());

    assertThat(notes).containsExactly("out 1", "out 2", "in 1", "in 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"neverAnswer", "neveranswer", "never-answer"})
  void aFunctionHasItsOwnTimeout(String spelling) {
    runner
        .withPropertyValues("ringcall.devices.self.timeouts." + spelling + "=20ms")
        .run(
            context -> {
              Calculator calculator = context.getBean(User.class).calculator();
              assertThat(calculator.addThem(1, 2).block()).isEqualTo(3);
              StepVerifier.create(calculator.neverAnswer())
                  .expectErrorMatches(failure(Reason.TIMEOUT))
                  .verify(Duration.ofSeconds(30));
            });
  }

  @Test
  void warnsOfATimeoutForNoFunction() {
    try (Logged log = new Logged()) {
      runner
          .withPropertyValues("ringcall.devices.self.timeouts.addThen=1s")
          .run(context -> assertThat(log.containing("self.timeouts.addThen")).hasSize(1));
    }
  }

  @Test
  void startsWithNoReplicaAndFollowsABeanOfThem() {
    Sinks.Many<List<String>> replicas = Sinks.many().replay().latest();
    runner
        .withBean("discovery", Flux.class, replicas::asFlux)
        .withPropertyValues(
            "ringcall.server.address=tcp://127.0.0.1:0",
            "ringcall.devices.self.address=tcp://self:0",
            "ringcall.devices.self.replicas=discovery")
        .run(
            context -> {
              replicas.tryEmitNext(List.of(Contexts.boundAddress(context)));
              assertThat(context.getBean(User.class).calculator().addThem(1, 2).block())
                  .isEqualTo(3);
            });
  }

  @RingcallService
  static class NothingRemote {}

  @Test
  void saysWhatIsMissing() {
    assertFails(Contexts.bare().withBean(User.class), "ringcall.devices.self.address");
    assertFails(Contexts.bare().withBean(Sums.class), "ringcall.server.address");
    assertFails(runner.withBean("odd", NothingRemote.class), "'odd' has no interface");
    assertFails(runner.withPropertyValues("ringcall.server.slotz=1"), "ringcall.server.slotz");
  }

  @Test
  void theServerCanBeSwitchedOff() {
    runner
        .withPropertyValues("ringcall.server.enabled=false")
        .run(
            context ->
                assertThat(context.getEnvironment().getProperty("local.ringcall.address"))
                    .isNull());
  }

  private static void assertFails(ApplicationContextRunner runner, String fragment) {
    runner.run(
        context -> assertThat(context).getFailure().rootCause().hasMessageContaining(fragment));
  }
}
