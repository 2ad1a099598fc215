package io.ringcall.cli;

import io.ringcall.internal.Log;
import java.util.Objects;
import java.util.logging.Level;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import reactor.core.Exceptions;

/** The {@code ringcall} command. */
@Command(
    name = "ringcall",
    description = "Reactive RPC over RDMA, shared memory and TCP.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      ServeCommand.class,
      CallCommand.class,
      ListCommand.class,
      BenchCommand.class,
      DoctorCommand.class,
      CudaqDaemonCommand.class
    },
    footer = {
      "%nExample:",
      "  ringcall serve tcp://127.0.0.1:7000 &",
      "  ringcall call tcp://127.0.0.1:7000 addThem 19 23",
      "%nExit status: 0, 1 for a failed call or check, 2 for wrong usage."
    })
public final class Ringcall {
  final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Shows the version.")
  boolean version;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Prints all of the library's log on stderr.")
  boolean verbose;

  Ringcall(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Runs one command, and exits with 0, 1 for a failed call or check, or 2 for wrong usage. */
  public static void main(String[] args) {
    System.exit(new Ringcall(Terminal.ofProcess()).run(args));
  }

  int run(String... args) {
    CommandLine line =
        new CommandLine(this)
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((error, given) -> reportUsage(error))
            .setExecutionExceptionHandler((error, command, parsed) -> report(error))
            .setExecutionStrategy(this::execute);
    String release = Ringcall.class.getPackage().getImplementationVersion();
    line.getCommandSpec()
        .version("ringcall " + Objects.requireNonNullElse(release, "(not packaged)"));
    try {
      return line.execute(args);
    } catch (LinkageError | VirtualMachineError error) {
      return report(new CommandFailure(error.toString()));
    }
  }

  private int execute(ParseResult parsed) {
    if (!parsed.hasSubcommand() && !help && !version) {
      String commands = String.join(", ", parsed.commandSpec().subcommands().keySet());
      throw new ParameterException(
          parsed.commandSpec().commandLine(), "give a command: " + commands);
    }
    boolean logs =
        parsed.hasSubcommand()
            && ((Subcommand) parsed.subcommand().commandSpec().userObject()).showsLog();
    terminal.showLog().accept(verbose ? Level.FINE : logs ? Level.INFO : Level.OFF);
    return new CommandLine.RunLast().execute(parsed);
  }

  private int reportUsage(ParameterException error) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    terminal.complain(error.getMessage() + "; see '" + command + " --help'");
    return ExitCode.USAGE;
  }

  // The library, too, says IllegalArgumentException of a bad address or option.
  private int report(Exception thrown) {
    Throwable error = Exceptions.unwrap(thrown);
    terminal.complain(Log.describe(error));
    return error instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
