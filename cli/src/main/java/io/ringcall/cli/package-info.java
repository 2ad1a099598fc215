/** The {@code ringcall} command. It has no API beyond its main class. */
@NullMarked
package io.ringcall.cli;

import org.jspecify.annotations.NullMarked;
