package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;

/**
 * What a command has of its process. Tests give their own.
 *
 * @param stopRequests completes when the user asks to stop; until it is subscribed to, that request
 *     ends the process
 * @param showLog sends the library's log, from a level up, to {@code err}
 */
record Terminal(
    InputStream in,
    PrintWriter out,
    PrintWriter err,
    Mono<Void> stopRequests,
    Consumer<Level> showLog) {
  private static final Pattern LINE_BREAKS = Pattern.compile("\\s*[\\p{Cc}\\u2028\\u2029]+\\s*");

  static Terminal ofProcess() {
    PrintWriter err = writer(FileDescriptor.err);
    return new Terminal(
        System.in,
        writer(FileDescriptor.out),
        err,
        Signals.stopRequests(),
        level -> LogLines.install(err, level));
  }

  /** Prints a line of output. It fails once nobody reads, as after {@code | head}. */
  void print(String line) {
    out.println(line);
    if (out.checkError()) {
      throw new CommandFailure("cannot write to standard output");
    }
  }

  void complain(String message) {
    err.println("ringcall: " + oneLine(message));
  }

  /** A peer's text may hold line breaks, and escapes that a terminal would obey. */
  static String oneLine(String text) {
    return LINE_BREAKS.matcher(text.strip()).replaceAll(" ");
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
  }
}
