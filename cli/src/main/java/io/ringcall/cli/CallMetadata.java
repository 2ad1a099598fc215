package io.ringcall.cli;

import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.core.publisher.Flux;

/** Sends the metadata that the user typed, and keeps what comes back for the printing thread. */
final class CallMetadata implements DeviceInterceptor {
  private final Map<String, String> sent = new LinkedHashMap<>();
  private final Queue<String> received = new ConcurrentLinkedQueue<>();

  /** Each entry is {@code key: value} or {@code key=value}. */
  CallMetadata(List<String> entries) {
    for (String entry : entries) {
      String[] keyAndValue = entry.split("[:=]", 2);
      Subcommand.require(
          keyAndValue.length == 2 && !keyAndValue[0].isBlank(),
          "--metadata cannot be '" + entry + "': it takes 'key: value' or key=value");
      String key = keyAndValue[0].strip();
      Subcommand.require(!sent.containsKey(key), "--metadata gives " + key + " twice");
      sent.put(key, keyAndValue[1].strip());
    }
  }

  @Override
  public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
    sent.forEach(call::putMetadata);
    call.onReplyHeaders(headers -> keep("header", headers));
    return next.doOnTerminate(() -> keep("trailer", call.replyTrailers()));
  }

  /** Forgets what has come since the last time, after printing it if that is {@code wanted}. */
  void flush(Terminal terminal, boolean wanted) {
    for (String line = received.poll(); line != null; line = received.poll()) {
      if (wanted) {
        terminal.err().println(line);
      }
    }
  }

  private void keep(String kind, Map<String, String> entries) {
    new TreeMap<>(entries)
        .forEach((key, value) -> received.add(Terminal.oneLine(kind + " " + key + ": " + value)));
  }
}
