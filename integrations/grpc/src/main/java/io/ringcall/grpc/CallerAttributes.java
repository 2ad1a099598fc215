package io.ringcall.grpc;

import io.grpc.Attributes;
import io.grpc.ServerTransportFilter;
import io.ringcall.server.Caller;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The attributes of a server's connections, as its transport filters left them. Thread-safe. */
final class CallerAttributes {
  private final List<ServerTransportFilter> filters;
  private final Map<Caller, Attributes> byCaller = new ConcurrentHashMap<>();

  CallerAttributes(List<ServerTransportFilter> filters) {
    this.filters = filters;
  }

  /** Runs the filters when it first meets the caller, and throws what they throw. On its loop. */
  Attributes of(Caller caller) {
    Attributes known = byCaller.get(caller);
    if (known != null) {
      return known;
    }
    Attributes attributes =
        PeerAttributes.of(
            caller.address(), caller.localAddress(), caller.sslSession().orElse(null));
    for (ServerTransportFilter filter : filters) {
      attributes = Objects.requireNonNull(filter.transportReady(attributes), "attributes");
    }
    byCaller.put(caller, attributes);
    caller.onClose().subscribe(null, null, () -> onGone(caller));
    return attributes;
  }

  private void onGone(Caller caller) {
    Attributes attributes = byCaller.remove(caller);
    filters.forEach(filter -> filter.transportTerminated(attributes));
  }
}
