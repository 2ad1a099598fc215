package io.ringcall.internal.buffer;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.Block.Hold;
import io.ringcall.internal.buffer.Block.Home;
import io.ringcall.internal.buffer.BufferFrames.Offer;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.internal.link.RemoteMemory.Descriptor;
import io.ringcall.internal.link.RemoteMemory.Region;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.payload.BufferParameter;
import io.ringcall.internal.wire.BufferTicket;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lends buffers to the service at the far end of one connection. Owned by the loop. */
public final class Lender {
  /** How long a service whose connection has ended gets to show that its process has too. */
  private static final long EXIT_MILLIS = 500;

  private static final long EXIT_POLL_MILLIS = 5;

  /** Ends a call whose buffer cannot be offered after all. Its handler has not run. */
  public interface Calls {
    void fail(int callId, Reason reason, String problem);
  }

  private final FlowEnd end;
  private final @Nullable RemoteMemory remote;
  private final Calls calls;
  private final PieceSender pieces;
  private final Map<Long, Loan> loans = new HashMap<>();
  private final Map<Integer, Lending> unanswered = new HashMap<>();
  private final Map<Long, KnownBuffer> known = new HashMap<>();
  private @Nullable ProcessHandle serviceProcess;
  private long lastLoan;

  public Lender(FlowEnd end, @Nullable RemoteMemory remote, Calls calls) {
    this.end = end;
    this.remote = remote;
    this.calls = calls;
    this.pieces = new PieceSender(end);
  }

  /** The loans of one call, from before its request is written. */
  public final class Lending {
    private final List<Loan> own = new ArrayList<>(1);
    private int callId;
    private boolean sent;

    /**
     * Takes the buffers on loan, and gives the arguments with a ticket in the place of each.
     *
     * @throws IllegalArgumentException if one cannot be lent
     */
    public @Nullable Object[] lend(List<BufferParameter> parameters, @Nullable Object[] arguments) {
      @Nullable Object[] ticketed = arguments.clone();
      for (BufferParameter parameter : parameters) {
        Object argument = arguments[parameter.index()];
        if (argument != null) {
          ticketed[parameter.index()] = lend(parameter, argument);
        }
      }
      return ticketed;
    }

    private BufferTicket lend(BufferParameter parameter, Object argument) {
      if (!(argument instanceof BlockSlice slice)) {
        throw new IllegalArgumentException(
            parameter.place() + ": the buffer does not come from Device.allocate");
      }
      Loan loan = new Loan(this, slice, parameter.written());
      String refusal = slice.block.lend(loan.hold);
      if (refusal != null) {
        throw new IllegalArgumentException(parameter.place() + ": " + refusal);
      }
      own.add(loan);
      boolean granted = loan.hold.isGranted() && !knownOf(loan).mustBeOffered();
      int flags =
          (granted ? BufferTicket.GRANTED : 0) | (parameter.blank() ? BufferTicket.BLANK : 0);
      long buffer = granted ? knownOf(loan).home.id() : 0;
      return new BufferTicket(loan.number, buffer, slice.offset, slice.size(), flags);
    }

    public void onSent(int id) {
      callId = id;
      sent = true;
      unanswered.put(id, this);
      own.forEach(loan -> loans.put(loan.number, loan));
    }

    /** Gives the buffers back, unless the request was sent. */
    public void closeUnlessSent() {
      if (!sent) {
        own.forEach(loan -> loan.block.release(loan.hold));
      }
    }
  }

  private final class Loan {
    final long number = ++lastLoan;
    final Lending lending;
    final Block block;
    final Hold hold;

    /** The ways of an ASK that has no answer yet, or -1. */
    int askedWays = -1;

    boolean offeredAsPieces;
    boolean pulled;
    boolean held;

    Loan(Lending lending, BlockSlice slice, boolean writes) {
      this.lending = lending;
      this.block = slice.block;
      this.hold =
          new Hold(
              lending, slice.offset, slice.size(), writes, () -> end.loop.post(() -> offer(this)));
    }

    boolean isOpen() {
      return loans.containsKey(number) && !held;
    }
  }

  /** A buffer that the service may have mapped or set memory aside for. */
  private final class KnownBuffer {
    final Block block;
    final Home home;
    final Registrations regions;
    final Runnable forget = () -> end.loop.post(this::forget);
    boolean inPlace;

    KnownBuffer(Block block, Home home) {
      this.block = block;
      this.home = home;
      this.regions = new Registrations(home.segment().bytes());
    }

    /** Memory that may be a file is looked at, in {@link #offer}, before this end touches it. */
    boolean mustBeOffered() {
      return !inPlace && home.segment().key() != null;
    }

    void forget() {
      if (known.remove(home.id()) != null) {
        regions.close(Region::closeSoon);
        end.outbox.signal(BufferFrames.FORGET, 0, 0, home.id());
      }
    }
  }

  public Lending begin() {
    return new Lending();
  }

  /** Only for a loan that is granted, as until then its block may move. */
  private KnownBuffer knownOf(Loan loan) {
    Home home = loan.block.home();
    KnownBuffer buffer = known.get(home.id());
    if (buffer == null) {
      buffer = new KnownBuffer(loan.block, home);
      known.put(home.id(), buffer);
      loan.block.addForgetter(buffer.forget);
    }
    return buffer;
  }

  public void receive(int type, ByteBuffer buffer, int frame, int bodyLength) {
    Loan loan = loans.get(NativeFrame.extra(buffer, frame));
    if (loan == null || loan.held != (type == BufferFrames.RETURN)) {
      throw BufferFrames.outOfTurn(type);
    }
    int code = NativeFrame.code(buffer, frame);
    int body = frame + HEADER_LENGTH;
    switch (type) {
      case BufferFrames.ASK -> {
        if (serviceProcess == null && bodyLength >= Long.BYTES) {
          serviceProcess = ProcessHandle.of(buffer.getLong(body)).orElse(null);
        }
        loan.askedWays = code & (BufferFrames.IN_PLACE | BufferFrames.BY_RDMA);
        offer(loan);
      }
      case BufferFrames.PULL -> onPull(loan);
      case BufferFrames.BYTES -> onBytes(loan, code, buffer, body, bodyLength);
      case BufferFrames.HOLD -> {
        loan.held = true;
        pieces.stop(loan.number);
      }
      case BufferFrames.RETURN -> finish(loan, code == BufferFrames.MAY_STILL_WRITE);
      default -> throw BufferFrames.outOfTurn(type);
    }
  }

  /** Answers an ASK, once it is the loan's turn. */
  private void offer(Loan loan) {
    int ways = loan.askedWays;
    if (ways < 0 || !loan.isOpen()) {
      return;
    }
    if (!loan.hold.isGranted()) {
      if (loan.block.isWithheld(loan.hold.offset, loan.hold.length)) {
        loan.askedWays = -1;
        calls.fail(loan.lending.callId, Reason.BAD_ARGUMENTS, Block.WITHHELD);
      }
      return;
    }
    loan.askedWays = -1;
    KnownBuffer buffer = knownOf(loan);
    Segment segment = buffer.home.segment();
    UUID key = segment.key();
    if (segment.isTruncated()) {
      calls.fail(loan.lending.callId, Reason.BAD_ARGUMENTS, Block.TRUNCATED);
    } else if ((ways & BufferFrames.IN_PLACE) != 0 && key != null) {
      buffer.inPlace = true;
      send(
          loan, BufferFrames.IN_PLACE, key.getMostSignificantBits(), key.getLeastSignificantBits());
    } else if ((ways & BufferFrames.BY_RDMA) != 0 && remote != null) {
      offerRegion(loan, buffer.regions.get(remote, loan.hold.writes));
    } else {
      loan.offeredAsPieces = true;
      send(loan, BufferFrames.BY_PIECES, 0, 0);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  private void offerRegion(Loan loan, CompletableFuture<Region> registration) {
    registration.whenComplete(
        (region, failure) -> {
          if (loan.isOpen() && region != null) {
            Descriptor descriptor = region.descriptor();
            send(loan, BufferFrames.BY_RDMA, descriptor.address(), descriptor.key());
          } else if (loan.isOpen()) {
            String problem = "cannot register the shared buffer: " + Log.describe(failure);
            calls.fail(loan.lending.callId, Reason.OVERLOADED, problem);
          }
        });
  }

  private void send(Loan loan, int way, long first, long second) {
    ByteBuffer body = new Offer(loan.block.home().id(), first, second, loan.block.size).toBody();
    end.outbox.send(body, BufferFrames.OFFER, loan.lending.callId, way, loan.number);
  }

  private void onPull(Loan loan) {
    if (!loan.hold.isGranted() || loan.pulled) {
      throw BufferFrames.outOfTurn(BufferFrames.PULL);
    }
    loan.pulled = true;
    ByteBuffer bytes =
        loan.block.home().segment().bytes().slice(loan.hold.offset, loan.hold.length);
    pieces.send(loan.lending.callId, loan.number, bytes, () -> {});
  }

  private static void onBytes(Loan loan, int position, ByteBuffer buffer, int body, int length) {
    Hold hold = loan.hold;
    if (!hold.isGranted() || !hold.writes || position < 0 || position > hold.length - length) {
      throw new WireException(
          "%d bytes at %d are not in a buffer that was lent for writing"
              .formatted(length, position));
    }
    loan.block.home().segment().bytes().put(hold.offset + position, buffer, body, length);
  }

  /** The call's slot is free, and so are those of its buffers that the service does not hold. */
  public void onAnswered(int callId) {
    Lending lending = unanswered.isEmpty() ? null : unanswered.remove(callId);
    if (lending != null) {
      for (Loan loan : lending.own) {
        if (loan.isOpen()) {
          finish(loan, false);
        }
      }
    }
  }

  private void finish(Loan loan, boolean mayStillWrite) {
    loans.remove(loan.number);
    pieces.stop(loan.number);
    if (mayStillWrite && isWrittenInPlace(loan)) {
      ProcessHandle process = end.outbox.isClosed() ? serviceProcess : null;
      Housekeeping.run(
          () -> {
            if (process != null && exitsSoon(process)) {
              loan.block.release(loan.hold);
            } else {
              loan.block.abandon(loan.hold);
            }
          });
    } else {
      loan.block.release(loan.hold);
    }
  }

  private boolean isWrittenInPlace(Loan loan) {
    KnownBuffer buffer = loan.hold.isGranted() ? known.get(loan.block.home().id()) : null;
    return buffer != null
        && buffer.inPlace
        && !loan.offeredAsPieces
        && loan.hold.writes
        && loan.hold.length > 0;
  }

  private static boolean exitsSoon(ProcessHandle process) {
    boolean other = !process.equals(ProcessHandle.current());
    for (long waited = 0; other && process.isAlive() && waited < EXIT_MILLIS; ) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(EXIT_POLL_MILLIS));
      waited += EXIT_POLL_MILLIS;
    }
    return !process.isAlive();
  }

  /** The connection has ended. The keys die first, so that no write by RDMA follows a return. */
  public void close() {
    known.values().forEach(buffer -> buffer.regions.close(Region::close));
    // The latest go first, so that a loan that waited is not granted by the end of an earlier one.
    loans.values().stream()
        .sorted((one, other) -> Long.compare(other.number, one.number))
        .toList()
        .forEach(loan -> finish(loan, true));
    unanswered.clear();
    known.values().forEach(buffer -> buffer.block.removeForgetter(buffer.forget));
    known.clear();
  }
}
