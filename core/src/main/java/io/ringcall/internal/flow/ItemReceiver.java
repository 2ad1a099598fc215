package io.ringcall.internal.flow;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Receives one direction of a stream: it tells the peer of demand and of the bytes consumed, and
 * checks that no more comes than was asked for. So its owner can deliver each item as it arrives,
 * and nothing is queued. Any thread may add demand; the rest is the loop's.
 */
public final class ItemReceiver {
  private final EventLoop loop;
  private final String function;
  private final Runnable sendCredit = this::sendCredit;
  private final Runnable sendCreditWhenThereIsRoom = this::sendCreditWhenThereIsRoom;

  /** Demand that the peer has not been told of. */
  private final AtomicLong newDemand = new AtomicLong();

  /** Set while the stream is open. This field and those below are the loop's. */
  private @Nullable FlowEnd end;

  private int id;

  /** Demand that the peer has been told of, and has not met. */
  private long demand;

  private long bytesToReturn;
  private long bytesPerCredit;

  public ItemReceiver(EventLoop loop, String function) {
    this.loop = loop;
    this.function = function;
  }

  /** Adds demand without telling the peer, which is right before {@link #open}. Any thread. */
  public void addFirstDemand(long items) {
    newDemand.accumulateAndGet(items, Demand::add);
  }

  /** Adds demand. Any thread. */
  public void request(long items) {
    if (newDemand.getAndAccumulate(items, Demand::add) == 0) {
      loop.post(sendCreditWhenThereIsRoom);
    }
  }

  /**
   * Starts to receive, or starts again on another connection.
   *
   * @param maxBounded the greatest bounded demand that the first frame holds; more follows it
   * @return all the demand so far, which the owner must send to the peer
   */
  public long open(FlowEnd end, int id, long maxBounded) {
    this.end = end;
    this.id = id;
    bytesPerCredit = end.terms().streamWindow() / 2;
    demand = Demand.add(demand, newDemand.getAndSet(0));
    if (demand != Demand.UNBOUNDED && demand > maxBounded) {
      request(demand - maxBounded);
      demand = maxBounded;
    }
    return demand;
  }

  /** Sends no more credit. */
  public void stop() {
    if (end != null) {
      end.stopWaitingForRoom(sendCredit);
      end = null;
    }
  }

  /** Counts an item that has arrived. Throws a {@link WireException} if it was not asked for. */
  public void onItem() {
    if (demand == 0) {
      throw new WireException("the stream " + function + " sent more than was asked for");
    }
    demand = Demand.subtract(demand, 1);
  }

  /** An item has been delivered, so its bytes go back into the peer's window. */
  public void onConsumed(int length) {
    bytesToReturn += NativeFrame.HEADER_LENGTH + (long) length;
    if (bytesToReturn >= bytesPerCredit) {
      sendCreditWhenThereIsRoom();
    }
  }

  // Credit adds up while the link is full, so a peer that does not read cannot make frames pile up.
  private void sendCreditWhenThereIsRoom() {
    if (end != null && end.outbox.isFull()) {
      end.waitForRoom(sendCredit);
    } else {
      sendCredit();
    }
  }

  private void sendCredit() {
    if (end != null && (bytesToReturn > 0 || newDemand.get() > 0)) {
      long items = newDemand.getAndSet(0);
      demand = Demand.add(demand, items);
      int bytes = (int) Math.min(bytesToReturn, Integer.MAX_VALUE);
      end.outbox.signal(NativeFrame.CREDIT, id, bytes, items);
      bytesToReturn = 0;
    }
  }
}
