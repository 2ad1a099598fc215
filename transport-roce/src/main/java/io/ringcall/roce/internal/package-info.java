/**
 * {@code roce://}, which carries the native dialect over a reliable queue pair, and {@code
 * cpu-roce://}, which is CUDA-Q's channel to a process or an FPGA.
 */
package io.ringcall.roce.internal;
