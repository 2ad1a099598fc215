/**
 * Shared buffers: memory that a call lends to its handler. At the caller, a {@code Block} knows
 * which of its bytes are on loan, and each connection has a {@code Lender}. At the service, each
 * connection has a {@code Borrower}, and each call a {@code Borrowing}.
 */
@NullMarked
package io.ringcall.internal.buffer;

import org.jspecify.annotations.NullMarked;
