package io.ringcall.cli;

import io.ringcall.client.RemoteFunction;
import java.util.Comparator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    header = "Prints a service's functions and their signatures.",
    footer = {"%nExample:", "  ringcall list shm://orders"})
final class ListCommand extends Subcommand {
  @Parameters(paramLabel = "ADDRESS", description = "The service, on the native dialect.")
  String address = "";

  @Override
  public void run() {
    try (RemoteService remote = new RemoteService(address)) {
      if (remote.isPlain) {
        throw new CommandFailure(
            "cannot list " + remote.device + ": the plain dialect has no function table");
      }
      remote.functions().stream()
          .sorted(Comparator.comparing(RemoteFunction::name))
          .forEach(function -> terminal().print(Terminal.oneLine(function.toString())));
    }
  }
}
