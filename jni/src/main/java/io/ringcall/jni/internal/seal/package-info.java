/** Sealed files for the shared buffers of {@code shm://}. They need nothing of RDMA. */
package io.ringcall.jni.internal.seal;
