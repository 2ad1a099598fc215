package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The rules of shared buffers that no transport changes. */
class SharedBufferTest extends Ends {
  public interface AsResult {
    Mono<SharedBuffer> make();
  }

  public interface InAList {
    Mono<Void> put(List<SharedBuffer> buffers);
  }

  public interface OutOnAnArray {
    Mono<Void> get(@Out byte[] into);
  }

  public interface WithoutOut {
    Mono<Integer> fill(SharedBuffer into, byte value, int count);
  }

  private final Store store = new Store();

  @Test
  void aBufferIsOnlyAParameterAndBothEndsAgreeOnWhoWrites() {
    Device device = pair(store.service(), "");

    for (Class<?> type : List.of(AsResult.class, InAList.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> device.proxy(type))
          .withMessageContaining("can only be a parameter");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.proxy(OutOnAnArray.class))
        .withMessageContaining("@Out is only for a SharedBuffer");
    assertThatIllegalArgumentException().isThrownBy(() -> device.allocate(-1));
    try (SharedBuffer buffer = device.allocate(1)) {
      Mono<Integer> call = device.proxy(WithoutOut.class).fill(buffer, (byte) 1, 1);
      expectFailure(call, Reason.BAD_ARGUMENTS, false, "out_buffer");
    }
  }

  @Test
  void thePlainDialectRefusesABuffer() {
    Device device =
        connect(track(serverAt("udp://127.0.0.1:0", "").bind(store.service()).block(PATIENCE)), "");

    try (SharedBuffer buffer = device.allocate(1)) {
      expectFailure(
          device.proxy(Api.class).sum(buffer), Reason.BAD_ARGUMENTS, false, "plain dialect");
      assertThat(buffer.isOnLoan()).isFalse();
    }
  }

  @Test
  void anInterceptorMayRunTheHandlerAgain() {
    Server server =
        serverAt(listenAddress(), "")
            .interceptor(ServerInterceptor.of((call, next) -> next.thenMany(next)))
            .bind(store.service())
            .block(PATIENCE);
    Device device = connect(track(server), "");

    try (SharedBuffer buffer = device.allocate(10)) {
      expect(device.proxy(Api.class).fill(buffer, (byte) 4, 10), 10);
      expect(device.proxy(Api.class).scribble(buffer));

      assertThat(store.views).hasSize(2);
      assertThat(Store.contentOf(buffer)).containsOnly(4);
      assertThat(buffer.isOnLoan()).isFalse();
    }
  }
}
