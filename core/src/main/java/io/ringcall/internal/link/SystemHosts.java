package io.ringcall.internal.link;

import io.ringcall.internal.config.Values;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Mono;

/** Asks the JDK. Those who want one name at once share a look-up, so it holds only one thread. */
final class SystemHosts implements Hosts {
  private final Map<String, CompletableFuture<List<InetAddress>>> underWay =
      new ConcurrentHashMap<>();

  @Override
  public Mono<List<InetAddress>> lookUp(String host) {
    return Values.isNumericHost(host)
        ? Mono.fromCallable(() -> ask(host))
        : Mono.fromFuture(() -> shared(host), /* suppressCancel= */ true);
  }

  private CompletableFuture<List<InetAddress>> shared(String host) {
    CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();
    CompletableFuture<List<InetAddress>> earlier = underWay.putIfAbsent(host, answer);
    if (earlier != null) {
      return earlier;
    }
    try {
      SetUpThreads.EXECUTOR.execute(() -> settle(host, answer));
    } catch (Throwable noThread) {
      underWay.remove(host, answer);
      answer.completeExceptionally(noThread);
    }
    return answer;
  }

  private void settle(String host, CompletableFuture<List<InetAddress>> answer) {
    try {
      answer.complete(ask(host));
    } catch (Throwable e) {
      answer.completeExceptionally(e);
    } finally {
      underWay.remove(host, answer);
    }
  }

  private static List<InetAddress> ask(String host) throws UnknownHostException {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      throw new UnknownHostException("cannot look up the host " + e.getMessage());
    }
  }
}
