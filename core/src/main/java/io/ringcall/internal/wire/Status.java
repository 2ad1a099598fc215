package io.ringcall.internal.wire;

/** The status of a reply, in both dialects. Positive values are the handler's own. */
public final class Status {
  public static final int OK = 0;
  public static final int UNKNOWN_FUNCTION = -1;

  /** The handler completed without a result. */
  public static final int EMPTY = -2;

  public static final int BAD_ARGUMENTS = -3;
  public static final int HANDLER_FAILED = -4;

  /** The deadline passed while the handler ran. */
  public static final int TIMEOUT = -5;

  /** The deadline passed before the handler started. */
  public static final int EXPIRED = -6;

  public static final int OVERLOADED = -7;

  /** The service is going away and did not start the handler. Another may take the call. */
  public static final int UNAVAILABLE = -8;

  public static final int ARGUMENTS_TOO_LARGE = -9;
  public static final int RESULT_TOO_LARGE = -10;
  public static final int UNAUTHENTICATED = -11;
  public static final int DENIED = -12;
  public static final int PROTOCOL = -13;

  /** The answer to a cancel. */
  public static final int CANCELLED = -14;

  /** The handler ran, and there was no memory for its result. */
  public static final int RESULT_DROPPED = -15;

  /** The service closed while the handler ran. */
  public static final int ABORTED = -16;

  /** A plain filler, which stands in the place of a request that never arrived. */
  public static final int LOST = -17;

  /** The caller's source of items failed, or the service could not read one. The handler ran. */
  public static final int BAD_ITEMS = -18;

  /** The handler threw what its method declares, which the body holds. Needs Feature.NAMES. */
  public static final int DECLARED_ERROR = -19;

  // The handler had started when the call was refused. Each needs Feature.LATE_REFUSALS.
  public static final int LATE_UNAUTHENTICATED = -25;
  public static final int LATE_DENIED = -26;
  public static final int LATE_BAD_ARGUMENTS = -27;

  private Status() {}

  /** The status with the same reason for a call whose handler may have started. */
  public static int late(int status) {
    return switch (status) {
      case UNAUTHENTICATED -> LATE_UNAUTHENTICATED;
      case DENIED -> LATE_DENIED;
      case BAD_ARGUMENTS -> LATE_BAD_ARGUMENTS;
      case OVERLOADED -> RESULT_DROPPED;
      default -> status;
    };
  }

  public static boolean isLateRefusal(int status) {
    return status == LATE_UNAUTHENTICATED || status == LATE_DENIED || status == LATE_BAD_ARGUMENTS;
  }

  public static boolean mayHaveRun(int status) {
    return switch (status) {
      case UNKNOWN_FUNCTION,
          BAD_ARGUMENTS,
          EXPIRED,
          OVERLOADED,
          UNAVAILABLE,
          ARGUMENTS_TOO_LARGE,
          UNAUTHENTICATED,
          DENIED,
          PROTOCOL,
          LOST ->
          false;
      default -> true;
    };
  }

  /** A sentence for a status that came with no text, as on the plain dialect. */
  public static String describe(int status) {
    return switch (status) {
      case UNKNOWN_FUNCTION -> "the service has no such function";
      case BAD_ARGUMENTS -> "the service could not read the arguments";
      case TIMEOUT -> "the handler ran past the service's timeout";
      case EXPIRED -> "the deadline passed before the handler started";
      case OVERLOADED -> "the service is overloaded";
      case UNAVAILABLE -> "the service is closing";
      case ARGUMENTS_TOO_LARGE -> "the arguments exceed the service's slot-size";
      case RESULT_TOO_LARGE -> "the result exceeds the service's slot-size";
      case UNAUTHENTICATED, LATE_UNAUTHENTICATED ->
          "the service did not accept the caller's identity";
      case LATE_BAD_ARGUMENTS -> "the handler refused the arguments";
      case DENIED, LATE_DENIED -> "the service denied the call";
      case PROTOCOL -> "the service could not read the frame";
      case CANCELLED -> "the call was cancelled";
      case RESULT_DROPPED -> "the service had no memory for the result";
      case ABORTED -> "the service closed while the handler ran";
      case LOST -> "the request was lost";
      case BAD_ITEMS -> "the caller's source of items failed";
      default -> status > 0 || status == HANDLER_FAILED ? "the handler failed" : "unknown status";
    };
  }
}
