/**
 * Every way of calling, on {@code shm://}, beside Aeron IPC and Fory. All rows share two processes,
 * so that the JIT sees a mixed program, as it does in an application.
 */
package io.ringcall.benchmarks.duel;
