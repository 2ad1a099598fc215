/**
 * CUDA-Q's {@code device_call} runtime. {@link io.ringcall.cudaq.DeviceRuntime} opens the devices
 * that launch flags name, and a {@link io.ringcall.cudaq.SessionProvider} serves those inside this
 * process.
 */
package io.ringcall.cudaq;
