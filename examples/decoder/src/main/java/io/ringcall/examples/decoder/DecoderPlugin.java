package io.ringcall.examples.decoder;

import io.ringcall.cudaq.HostSession;
import io.ringcall.cudaq.SessionProvider;
import java.util.Optional;

/** Serves the decoders inside the calling process. */
public final class DecoderPlugin implements SessionProvider {
  @Override
  public Optional<HostSession> hostSession(int deviceId) {
    return Optional.of(DecodingService::forOneCaller);
  }
}
