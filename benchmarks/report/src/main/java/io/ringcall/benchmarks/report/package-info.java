/** Turns the benchmarks' results into tables and charts. */
package io.ringcall.benchmarks.report;
