package io.ringcall.jni.internal;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The real shim, in src/main/c. {@link ShimLoader} makes the one instance. */
final class NativeShim implements Shim {
  native int abi();

  /** Opens libibverbs, or says why it cannot. */
  native @Nullable String openLibrary(String name);

  @Override
  public ConnectionManager openConnectionManager() throws VerbsException {
    return ShimLoader.loadConnectionManager();
  }

  @Override
  public native String errorText(int errorNumber);

  @Override
  public native long lockedMemoryLimit();

  @Override
  public native int listAddresses(long[] out);

  @Override
  public native int listDevices(String[] names);

  @Override
  public native long openDevice(String name);

  @Override
  public native void closeDevice(long device);

  @Override
  public native int queryDevice(long device, int[] out);

  @Override
  public native int queryPort(long device, int port, int[] out);

  @Override
  public native int queryPartitionKey(long device, int port, int index);

  @Override
  public native int queryGids(long device, long[] out);

  @Override
  public native int takeEvent(long device, long[] subject);

  @Override
  public native @Nullable ByteBuffer map(int length);

  @Override
  public native long address(ByteBuffer mapped);

  @Override
  public native void discard(long address, int length);

  @Override
  public native void unmap(long address, int length);

  @Override
  public native long createDomain(long device);

  @Override
  public native void destroyDomain(long domain);

  @Override
  public native long register(long domain, long address, int length, long iova, int access);

  @Override
  public native int localKey(long region);

  @Override
  public native int remoteKey(long region);

  @Override
  public native void deregister(long region);

  @Override
  public native long createQueues(long device, int capacity, int interruptVector, long out);

  @Override
  public native void destroyQueues(long queues);

  @Override
  public native int poll(long queues, boolean sendsRegardless);

  @Override
  public native int arm(long queues, boolean sends, boolean errorsOnly);

  @Override
  public native long takeNotification(long device);

  @Override
  public native long createPair(
      long domain,
      long queues,
      boolean reliable,
      int receiveDepth,
      int sendDepth,
      int maxInline,
      long work);

  @Override
  public native int pairNumber(long pair);

  @Override
  public native int grantedInline(long pair);

  @Override
  public native void destroyPair(long pair);

  @Override
  public native int initialise(long pair, int port, int partitionIndex, int access);

  @Override
  public native int readyToReceive(
      long pair,
      int port,
      boolean global,
      int gidIndex,
      long peerGidHigh,
      long peerGidLow,
      int peerLid,
      int peerPair,
      int peerPsn,
      int mtu,
      int trafficClass,
      int serviceLevel,
      int rnrTimer,
      int reads);

  @Override
  public native int readyToSend(
      long pair, int psn, int timeout, int retries, int rnrRetries, int reads);

  @Override
  public native int post(long pair, int receives, int sends);
}
