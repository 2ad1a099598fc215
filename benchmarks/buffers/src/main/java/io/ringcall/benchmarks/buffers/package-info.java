/** Shared buffers beside gRPC: the time of one call that moves or lends a large block. */
package io.ringcall.benchmarks.buffers;
