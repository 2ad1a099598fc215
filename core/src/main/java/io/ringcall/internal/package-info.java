/** Small helpers that several layers use, and that know nothing of loops or connections. */
package io.ringcall.internal;
