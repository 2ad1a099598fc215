package io.ringcall.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.ringcall.internal.Log;
import io.ringcall.internal.replica.Reachability;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * gRPC's channel over a device. As gRPC's own, it is idle until it is used and after it has lost
 * its connection, so a call never fails for an attempt that was made before its service was up.
 *
 * <p>The lock guards the changes of state, and a call on a connected channel does not take it.
 */
final class GrpcChannel extends ManagedChannel {
  /** A program may describe its method anew for each call, so only so many are remembered. */
  private static final int MAX_METHODS = 4096;

  final ChannelSettings settings;
  final UnsentCalls unsent = new UnsentCalls();

  private final Channel intercepted;
  private final Map<MethodDescriptor<?, ?>, ClientMethod<?, ?>> methods = new ConcurrentHashMap<>();
  private final Set<ChannelDevice> unclosed = new HashSet<>();
  private final List<Runnable> watchers = new ArrayList<>();
  private final CountDownLatch terminated = new CountDownLatch(1);

  private volatile ConnectivityState state = ConnectivityState.IDLE;

  /** Null while idle, and once shut down. */
  private volatile @Nullable ChannelDevice current;

  GrpcChannel(ChannelSettings settings, List<ClientInterceptor> interceptors) {
    this.settings = settings;
    this.intercepted = ClientInterceptors.intercept(new Innermost(), interceptors);
  }

  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    return intercepted.newCall(method, options);
  }

  @Override
  public String authority() {
    return settings.authority();
  }

  /** The device for a new call, which must release it. Null once the channel is shut down. */
  @Nullable ChannelDevice acquire() {
    ChannelDevice device = current;
    while (device == null || !device.retain()) {
      device = connect();
      if (device == null) {
        return null;
      }
    }
    return device;
  }

  @Override
  public ConnectivityState getState(boolean requestConnection) {
    ConnectivityState before = state;
    if (requestConnection && before == ConnectivityState.IDLE) {
      connect();
    }
    return before;
  }

  @Override
  public void notifyWhenStateChanged(ConnectivityState source, Runnable callback) {
    synchronized (this) {
      if (state == source) {
        watchers.add(callback);
        return;
      }
    }
    tell(callback);
  }

  @Override
  public synchronized void resetConnectBackoff() {
    if (state == ConnectivityState.TRANSIENT_FAILURE) {
      enterIdle();
      connect();
    }
  }

  @Override
  public synchronized void enterIdle() {
    if (!isShutdown()) {
      leaveDevice(ConnectivityState.IDLE);
    }
  }

  @Override
  public synchronized ManagedChannel shutdown() {
    leaveDevice(ConnectivityState.SHUTDOWN);
    terminateIfDone();
    return this;
  }

  @Override
  public synchronized ManagedChannel shutdownNow() {
    shutdown();
    List.copyOf(unclosed).forEach(ChannelDevice::close);
    return this;
  }

  @Override
  public boolean isShutdown() {
    return state == ConnectivityState.SHUTDOWN;
  }

  @Override
  public boolean isTerminated() {
    return terminated.getCount() == 0;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return terminated.await(timeout, unit);
  }

  @Override
  public String toString() {
    return "the gRPC channel to " + authority();
  }

  private synchronized @Nullable ChannelDevice connect() {
    if (current != null || isShutdown()) {
      return current;
    }
    ChannelDevice device = new ChannelDevice(settings.devices().get(), settings.hasTimeout());
    current = device;
    unclosed.add(device);
    setState(ConnectivityState.CONNECTING);
    device.onClose().subscribe(null, null, () -> onClosed(device));
    device.reachability().subscribe(now -> onChange(device, now));
    return device;
  }

  private synchronized void onChange(ChannelDevice device, Reachability now) {
    if (device != current) {
      return;
    }
    if (now == Reachability.CONNECTED) {
      setState(ConnectivityState.READY);
    } else if (state == ConnectivityState.READY) {
      leaveDevice(ConnectivityState.IDLE);
    } else if (now == Reachability.UNREACHABLE) {
      setState(ConnectivityState.TRANSIENT_FAILURE);
    }
  }

  private synchronized void onClosed(ChannelDevice device) {
    unclosed.remove(device);
    terminateIfDone();
  }

  private void leaveDevice(ConnectivityState next) {
    ChannelDevice device = current;
    current = null;
    setState(next);
    if (device != null) {
      device.release();
    }
  }

  private void terminateIfDone() {
    if (isShutdown() && unclosed.isEmpty()) {
      terminated.countDown();
    }
  }

  private void setState(ConnectivityState next) {
    if (state != next) {
      state = next;
      List<Runnable> due = List.copyOf(watchers);
      watchers.clear();
      due.forEach(this::tell);
    }
  }

  // Never directly, as the lock may be held.
  private void tell(Runnable watcher) {
    try {
      boolean direct = settings.executor() == CallExecutors.DIRECT;
      (direct ? CallExecutors.SHARED : settings.executor()).execute(watcher);
    } catch (RuntimeException e) {
      Log.error("cannot tell of a change in the state of " + this, e);
    }
  }

  private final class Innermost extends Channel {
    @Override
    @SuppressWarnings("unchecked") // Each was made from its key.
    public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
      ClientMethod<?, ?> known = methods.get(method);
      if (known == null) {
        if (methods.size() >= MAX_METHODS) {
          methods.clear();
        }
        known = methods.computeIfAbsent(method, ClientMethod::of);
      }
      return new GrpcClientCall<>(GrpcChannel.this, (ClientMethod<Q, R>) known, options);
    }

    @Override
    public String authority() {
      return settings.authority();
    }
  }
}
