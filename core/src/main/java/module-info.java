import org.jspecify.annotations.NullMarked;

/** Reactive RPC: a call is a {@code Mono}, and backpressure is the leasing of ring slots. */
@NullMarked
module io.ringcall {
  requires transitive reactor.core;
  requires transitive org.reactivestreams;
  requires static transitive org.jspecify;
  requires jdk.unsupported;
  requires static reactor.blockhound;

  exports io.ringcall;
  exports io.ringcall.client;
  exports io.ringcall.cudaq;
  exports io.ringcall.server;
  exports io.ringcall.internal to
      io.ringcall.grpc,
      io.ringcall.tcp,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.micrometer,
      io.ringcall.spring;
  exports io.ringcall.internal.caller to
      io.ringcall.grpc,
      io.ringcall.spring;
  exports io.ringcall.internal.config to
      io.ringcall.grpc,
      io.ringcall.tcp,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.micrometer,
      io.ringcall.spring;
  exports io.ringcall.internal.flow to
      io.ringcall.grpc;
  exports io.ringcall.internal.link to
      io.ringcall.jni,
      io.ringcall.grpc,
      io.ringcall.tcp,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.micrometer,
      io.ringcall.spring;
  exports io.ringcall.internal.loop to
      io.ringcall.grpc,
      io.ringcall.tcp,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.micrometer,
      io.ringcall.spring;
  exports io.ringcall.internal.payload to
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.spring;
  exports io.ringcall.internal.replica to
      io.ringcall.grpc;
  exports io.ringcall.internal.service to
      io.ringcall.roce;
  exports io.ringcall.internal.transport to
      io.ringcall.grpc,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.spring;
  exports io.ringcall.internal.types to
      io.ringcall.kotlin;
  exports io.ringcall.internal.wire to
      io.ringcall.grpc,
      io.ringcall.tcp,
      io.ringcall.roce,
      io.ringcall.testkit,
      io.ringcall.micrometer,
      io.ringcall.spring;

  uses io.ringcall.cudaq.SessionProvider;
  uses io.ringcall.internal.types.Language;
  uses io.ringcall.internal.link.SealedFiles;
  uses io.ringcall.internal.link.Transport;
}
