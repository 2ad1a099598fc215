/** Microbenchmarks of codecs and leases, and of the floor that a call cannot go under. */
package io.ringcall.benchmarks.jmh;
