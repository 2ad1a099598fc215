package io.ringcall.cli;

import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

@Command(
    name = "serve",
    header = "Serves the built-in functions, or a class of yours.",
    description = {
      "Prints 'listening on ADDRESS' for each address. On SIGTERM or SIGINT it lets running calls finish, and exits with 0.",
      "The built-in functions are addThem, noop, accumulate, sum, rpc_increment, echo, delay and fail."
    },
    footer = {
      "%nExample:",
      "  ringcall serve tcp://127.0.0.1:0 shm://orders",
      "  ringcall serve tcp://127.0.0.1:7000 --class-path app.jar --class app.Orders"
    })
final class ServeCommand extends Subcommand {
  @Parameters(
      paramLabel = "ADDRESS",
      arity = "1..*",
      description = "Where to listen. Port 0 is any free one.")
  List<String> addresses = new ArrayList<>();

  @Option(
      names = "--class",
      paramLabel = "NAME",
      description =
          "A Supplier<Service>, or an implementation of remote interfaces, with a constructor that takes nothing.")
  @Nullable String className;

  @Option(
      names = {"--class-path", "--classpath"},
      paramLabel = "PATH",
      description = "Its jars and folders, as for java.")
  @Nullable String classPath;

  @Override
  boolean showsLog() {
    return true;
  }

  @Override
  public void run() {
    require(className != null || classPath == null, "--class-path needs --class");
    addresses.forEach(Transports::locate);
    Service service =
        className == null ? new BuiltIns().service() : UserService.load(className, classPath);
    CompletableFuture<Void> stop = terminal().stopRequests().toFuture();
    try (Servers servers = new Servers()) {
      addresses.forEach(address -> servers.bind(Server.bind(address, service)));
      servers.all().forEach(server -> terminal().out().println("listening on " + server.address()));
      servers.serveUntil(Mono.fromFuture(stop));
    }
  }
}
