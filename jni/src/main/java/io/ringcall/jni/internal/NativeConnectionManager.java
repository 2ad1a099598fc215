package io.ringcall.jni.internal;

import org.jspecify.annotations.Nullable;

/** The real calls to librdmacm, in src/main/c. {@link ShimLoader} makes the one instance. */
final class NativeConnectionManager implements ConnectionManager {
  /** Opens librdmacm, or says why it cannot. */
  native @Nullable String openLibrary(String name);

  @Override
  public native long createChannel();

  @Override
  public native void destroyChannel(long channel);

  @Override
  public native long createId(long channel, int trafficClass);

  @Override
  public native void destroyId(long id);

  @Override
  public native String deviceOf(long id);

  @Override
  public native int listen(long id, long high, long low);

  @Override
  public native int resolveAddress(
      long id, long high, long low, long peerHigh, long peerLow, int peerPort);

  @Override
  public native int resolveRoute(long id);

  @Override
  public native int connect(long id, int pairNumber, int reads, long token);

  @Override
  public native int accept(long id, int pairNumber, int reads);

  @Override
  public native int takeEvent(long channel, int waitMillis, long[] out);
}
