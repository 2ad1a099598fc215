/**
 * CUDA-Q's launch flags, and the caller's side of the slot-flag ring that a GPU dispatcher serves.
 */
package io.ringcall.internal.cudaq;
