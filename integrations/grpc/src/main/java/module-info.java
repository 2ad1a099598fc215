import org.jspecify.annotations.NullMarked;

/** Runs gRPC's stubs and services on Ringcall's transports. */
@NullMarked
module io.ringcall.grpc {
  requires transitive io.ringcall;
  requires transitive io.grpc;

  exports io.ringcall.grpc;
}
