/**
 * gRPC's channel and server on Ringcall. Each gRPC method is the function of the same full name,
 * and each message is a whole payload, so either end may as well be a Ringcall interface.
 */
package io.ringcall.grpc;
