package io.ringcall.cli;

import io.ringcall.client.RemoteFunction;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    header = "Prints a service's functions and their signatures.",
    footer = {"%nExample:", "  ringcall list shm://orders", "  ringcall list shm://orders --json"})
final class ListCommand extends Subcommand {
  @Parameters(paramLabel = "ADDRESS", description = "The service, on the native dialect.")
  String address = "";

  @Option(
      names = "--json",
      description = "Prints JSON, with the names of parameters and components.")
  boolean json;

  @Override
  public void run() {
    try (RemoteService remote = new RemoteService(address)) {
      if (remote.isPlain) {
        throw new CommandFailure(
            "cannot list " + remote.device + ": the plain dialect has no function table");
      }
      List<RemoteFunction> functions =
          remote.functions().stream().sorted(Comparator.comparing(RemoteFunction::name)).toList();
      if (json) {
        terminal()
            .print(
                functions.stream()
                    .map(ListCommand::toJson)
                    .collect(Collectors.joining(",", "[", "\n]")));
      } else {
        functions.forEach(function -> terminal().print(Terminal.oneLine(function.toString())));
      }
    }
  }

  private static String toJson(RemoteFunction function) {
    return "%n  {\"name\": %s, \"interface\": %s, \"signature\": %s}"
        .formatted(
            Tokens.quote(function.name()),
            function.interfaceName().map(Tokens::quote).orElse("null"),
            Tokens.quote(function.namedSignature()));
  }
}
