package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.GpuSession;
import io.ringcall.cudaq.HostSession;
import io.ringcall.cudaq.SessionProvider;
import java.util.Optional;

/** Serves the calculator inside the calling process: in Java, or from dispatcher.c. */
public final class CalculatorPlugin implements SessionProvider {
  @Override
  public Optional<HostSession> hostSession(int deviceId) {
    return Optional.of(Calculator::newService);
  }

  @Override
  public Optional<GpuSession> gpuSession(int deviceId) {
    return NativeDispatcher.wasBuilt() ? Optional.of(new NativeDispatcher()) : Optional.empty();
  }
}
