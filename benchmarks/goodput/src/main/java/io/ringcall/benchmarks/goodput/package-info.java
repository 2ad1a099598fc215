/** How many calls succeed in time as the offered load passes a service's capacity. */
package io.ringcall.benchmarks.goodput;
