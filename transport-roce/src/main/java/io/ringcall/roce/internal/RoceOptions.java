package io.ringcall.roce.internal;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.tcp.internal.TlsOptions;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The options of {@code roce://}, {@code rdma://} and {@code cpu-roce://}. */
final class RoceOptions {
  static final Option<String> FALLBACK =
      new Option<>("fallback", "none", text -> Values.oneOf(text, "none", "tcp"));
  static final Option<String> IB_DEVICE = new Option<>("ib-device", null, Values::text);
  static final Option<Integer> IB_PORT =
      new Option<>("ib-port", null, text -> Values.integer(text, 1, 255));
  static final Option<InetAddress> LOCAL_IP = new Option<>("local-ip", null, Values::ip);
  static final Option<Integer> GID_INDEX =
      new Option<>("gid-index", null, text -> Values.integer(text, 0, 1023));
  static final Option<Integer> MTU =
      new Option<>(
          "mtu",
          null,
          text -> Integer.parseInt(Values.oneOf(text, "256", "512", "1024", "2048", "4096")));
  static final Option<Integer> DSCP =
      new Option<>("dscp", "0", text -> Values.integer(text, 0, 63));
  static final Option<Boolean> ECN = new Option<>("ecn", "false", Values::bool);
  static final Option<Integer> SERVICE_LEVEL =
      new Option<>("service-level", "0", text -> Values.integer(text, 0, 15));
  static final Option<Integer> PKEY =
      new Option<>("pkey", null, text -> Values.integer(text, 1, 0xFFFF));
  static final Option<Duration> FIRST_CALL_DELAY =
      new Option<>("first-call-delay", "500ms", text -> Values.duration(text, Duration.ZERO));
  static final Option<InetAddress> PEER_IP = new Option<>("peer-ip", null, Values::ip);
  static final Option<Integer> REMOTE_QP =
      new Option<>("remote-qp", "2", text -> Values.integer(text, 1, 0xFFFFFF));
  static final Option<Integer> FRAME_SIZE =
      new Option<>("frame-size", "0", text -> (int) Values.size(text, 0, 1 << 20));

  private static final List<Option<?>> RDMA =
      List.of(IB_DEVICE, IB_PORT, LOCAL_IP, GID_INDEX, MTU, DSCP, ECN, SERVICE_LEVEL);

  static final List<Option<?>> NATIVE =
      Stream.of(RDMA, TlsOptions.ALL, List.<Option<?>>of(FALLBACK, PKEY))
          .flatMap(List::stream)
          .toList();
  static final List<Option<?>> PLAIN =
      Stream.concat(RDMA.stream(), Stream.of(FIRST_CALL_DELAY, PEER_IP, REMOTE_QP, FRAME_SIZE))
          .toList();

  private RoceOptions() {}
}
