package io.ringcall.jni.internal;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** RDMA cannot be used, or one of its calls failed. The message says how to mend it. */
public final class VerbsException extends IOException {
  private static final long serialVersionUID = 1L;

  /** What is wrong, in the order in which a new machine meets it. */
  public enum Problem {
    NO_SHIM,
    CANNOT_LOAD_SHIM,
    NO_LIBRARY,
    NO_DEVICE,
    PORT_DOWN,
    NO_GID,
    MTU,
    UNSUPPORTED,
    LOCKED_MEMORY,
    CALL_FAILED
  }

  private final Problem problem;

  public VerbsException(Problem problem, String message) {
    this(problem, message, null);
  }

  VerbsException(Problem problem, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
