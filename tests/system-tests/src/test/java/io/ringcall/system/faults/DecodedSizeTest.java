package io.ringcall.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Legal payloads that decode to many times their size, against a service with a 64 MiB heap. */
class DecodedSizeTest extends FaultCase {
  public interface Sizes {
    Mono<Integer> ofMaps(List<Map<String, String>> maps);
  }

  public static final class SmallService {
    public static void main(String[] args) throws IOException {
      Sizes slowly = maps -> Mono.delay(Duration.ofMillis(50)).map(later -> maps.size());
      Service service = Service.of(Sizes.class, slowly);
      System.in.read();
      System.out.println(Server.bind("tcp://127.0.0.1:0?liveness=90s", service).block().address());
      System.in.readAllBytes();
    }

    private SmallService() {}
  }

  @Test
  void oneThatCouldNeverFitIsRefusedAndThoseThatFitOneAtATimeWait() {
    Child child = site.start(SmallService.class, "-Xmx64m");
    Device device = ready(deviceAt(child.ask("serve"), ""));
    Sizes sizes = device.proxy(Sizes.class);

    expectFailure(
        sizes.ofMaps(Collections.nCopies(500_000, Map.of())), Reason.TOO_LARGE, false, "-Xmx");
    Mono<Integer> tenMegabytes = sizes.ofMaps(Collections.nCopies(120_000, Map.of()));
    expect(Flux.range(0, 12).flatMap(i -> tenMegabytes).count(), 12L);
    assertThat(device.stats().reconnections()).isZero();
  }
}
