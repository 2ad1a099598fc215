package io.ringcall.spring;

import static io.ringcall.spring.Contexts.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Logged;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.validation.annotation.Validated;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Validation's failures, and the application's own. */
class RefusalsTest {
  public record Item(@NotBlank String name) {}

  public interface Stock {
    Mono<String> reserve(@Valid Item item, @Positive int amount);

    Mono<String> fail(String how) throws TimeoutException;
  }

  @RingcallService
  @Validated
  static class Store implements Stock {
    @Override
    public Mono<String> reserve(Item item, int amount) {
      return Mono.just("reserved");
    }

    @Override
    public Mono<String> fail(String how) {
      return switch (how) {
        case "missing" -> throw new NoSuchElementException();
        case "forbidden" -> Mono.error(new SecurityException());
        case "declared" -> Mono.error(new TimeoutException("declared"));
        case "chosen" -> Mono.error(DeviceCallException.withStatus(7, "chosen"));
        default -> Mono.error(new IllegalStateException("a bug"));
      };
    }
  }

  record User(@RingcallClient("self") Stock stock) {}

  @AutoClose final Logged logs = new Logged();

  private final ApplicationContextRunner runner =
      Contexts.callingItself().withUserConfiguration(Store.class, User.class);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void invalidArgumentsAreNamedAndDidNotRun(boolean adapted) {
    runner
        .withConfiguration(AutoConfigurations.of(ValidationAutoConfiguration.class))
        .withPropertyValues("spring.validation.method.adapt-constraint-violations=" + adapted)
        .run(
            context -> {
              Stock stock = context.getBean(User.class).stock();
              assertThat(stock.reserve(new Item("tea"), 1).block()).isEqualTo("reserved");
              assertFails(stock.reserve(new Item(""), -1), Reason.BAD_ARGUMENTS, false)
                  .hasMessageContainingAll("amount: ", "item.name: ");
              assertThat(logs.containing("failed")).isEmpty();
            });
  }

  @Test
  void aMapperAnswersForTheApplicationsExceptions() {
    ExceptionMapper mapper =
        error ->
            error instanceof IllegalStateException
                ? null
                : error instanceof SecurityException
                    ? DeviceCallException.denied("not yours")
                    : DeviceCallException.withStatus(404, "no such item");
    runner
        .withBean(ExceptionMapper.class, () -> mapper)
        .run(
            context -> {
              Stock stock = context.getBean(User.class).stock();
              assertFails(stock.fail("missing"), Reason.HANDLER_FAILED, true)
                  .returns(404, DeviceCallException::status);
              assertFails(stock.fail("forbidden"), Reason.DENIED, true)
                  .hasMessageContaining("not yours");
              assertFails(stock.fail("chosen"), Reason.HANDLER_FAILED, true)
                  .returns(7, DeviceCallException::status);
              StepVerifier.create(stock.fail("declared")).verifyError(TimeoutException.class);
              assertThat(logs.containing("failed")).isEmpty();

              assertFails(stock.fail("otherwise"), Reason.HANDLER_FAILED, true);
              logs.await("a bug");
            });
  }
}
