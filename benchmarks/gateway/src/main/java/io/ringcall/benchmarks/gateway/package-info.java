/** An HTTP gateway and its backend, which are measured together from outside. */
package io.ringcall.benchmarks.gateway;
