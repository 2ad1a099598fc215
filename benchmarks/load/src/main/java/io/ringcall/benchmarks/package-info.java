/**
 * The load and the measurement that all rows share. Each library under test adds its peer to this
 * package from a module of its own, so that it runs on its own class path.
 */
package io.ringcall.benchmarks;
