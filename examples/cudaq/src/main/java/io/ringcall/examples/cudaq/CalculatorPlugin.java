package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.GpuSession;
import io.ringcall.cudaq.HostSession;
import io.ringcall.cudaq.SessionProvider;
import io.ringcall.cudaq.Worker;
import io.ringcall.server.Service;
import java.util.List;
import java.util.Optional;

/**
 * Serves the calculator and the decoders inside the calling process: from Java and workers.c, or
 * from dispatcher.c.
 */
public final class CalculatorPlugin implements SessionProvider {
  @Override
  public Optional<HostSession> hostSession(int deviceId) {
    return Optional.of(
        new HostSession() {
          @Override
          public Service service() {
            return RepetitionCodes.handlers().build();
          }

          @Override
          public List<Worker> workers() {
            return RepetitionCodes.workers();
          }
        });
  }

  @Override
  public Optional<GpuSession> gpuSession(int deviceId) {
    return NativeDispatcher.wasBuilt() ? Optional.of(new NativeDispatcher()) : Optional.empty();
  }
}
