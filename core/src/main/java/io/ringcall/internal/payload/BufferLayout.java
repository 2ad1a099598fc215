package io.ringcall.internal.payload;

import io.ringcall.internal.wire.BufferTicket;

/** A shared buffer, as the ticket that each end exchanges for it outside the codec. */
final class BufferLayout extends Layout {
  private static final int TICKET_BYTES = 2 * Long.BYTES + 3 * Integer.BYTES;

  BufferLayout(boolean written) {
    super(written ? Shape.Leaf.OUT_BUFFER : Shape.Leaf.BUFFER, TICKET_BYTES);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    if (!(value instanceof BufferTicket ticket)) {
      throw new PayloadException("the plain dialect cannot carry a shared buffer");
    }
    writer.align(Long.BYTES);
    writer.writeLong(ticket.loan());
    writer.writeLong(ticket.buffer());
    writer.writeInt(ticket.offset());
    writer.writeInt(ticket.length());
    writer.writeInt(ticket.flags());
  }

  @Override
  Object read(SlotReader reader) {
    reader.align(Long.BYTES);
    BufferTicket ticket =
        new BufferTicket(
            reader.readLong(),
            reader.readLong(),
            reader.readInt(),
            reader.readInt(),
            reader.readInt());
    if ((ticket.offset() | ticket.length() | (ticket.offset() + ticket.length())) < 0) {
      throw new PayloadException(
          "no buffer has %d bytes at offset %d".formatted(ticket.length(), ticket.offset()));
    }
    return ticket;
  }
}
