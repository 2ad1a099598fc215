/**
 * {@code shm://} and {@code local://}: a ring of frames in each direction, each with one writer and
 * one reader. Between processes the rings are a mapped file, and a Unix socket sets them up, wakes
 * a sleeping reader and shows that the peer has died.
 */
package io.ringcall.internal.shm;
