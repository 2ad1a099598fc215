/** A gRPC service that moves to Ringcall step by step, as docs/grpc.md tells it. */
package io.ringcall.examples.grpc;
