/** Codec factories for Jackson 2 and Jackson 3. */
package io.ringcall.jackson;
