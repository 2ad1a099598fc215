package io.ringcall.cli;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/**
 * A command. It throws {@link IllegalArgumentException} for wrong usage, and anything else for a
 * failed call or check. Either message becomes the one line of the error.
 */
@Command(sortOptions = false)
abstract class Subcommand implements Runnable {
  @ParentCommand private @Nullable Ringcall parent;

  /** Whether the library's log belongs on stderr even without {@code --verbose}. */
  boolean showsLog() {
    return false;
  }

  final Terminal terminal() {
    return Objects.requireNonNull(parent).terminal;
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
