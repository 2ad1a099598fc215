package io.ringcall.internal.shm;

import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.select.SelectorDriver;
import java.util.List;

/** {@code shm://name}: rings in a file that two processes map, opened over a Unix socket. */
public final class ShmTransport implements Transport {
  static final Scheme SCHEME = new Scheme("shm", ShmOptions.ALL, Trait.NATIVE);

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    return Loops.acquire(
        settings.loopSpec(SCHEME.name(), index),
        (loop, thread) -> new RingDriver(loop, new SelectorDriver()));
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    ShmAttempt attempt = new ShmAttempt(loop, endpoint, dialer);
    attempt.start();
    return attempt;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    FileExecutor.call(
        loop,
        () -> ShmListener.bind(loop, endpoint, acceptor),
        ShmListener::start,
        acceptor::onFailed);
  }

  @Override
  public SharedMemory sharedMemory(Settings settings) {
    return new BufferFiles(settings);
  }

  static SelectorDriver selectorOf(EventLoop loop) {
    return (SelectorDriver) ((RingDriver) loop.driver()).signals();
  }
}
