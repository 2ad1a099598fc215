/** A program that calls a device through CUDA-Q's launch flags, and the services that answer it. */
package io.ringcall.examples.cudaq;
