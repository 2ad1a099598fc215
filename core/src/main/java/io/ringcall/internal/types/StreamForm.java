package io.ringcall.internal.types;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** The type in which a method takes a streamed parameter. The defaults are for a {@code Flux}. */
public interface StreamForm {
  StreamForm REACTIVE = new StreamForm() {};

  /** The items of the argument that a caller gave. */
  default Publisher<?> itemsOf(Object argument) {
    return (Publisher<?>) argument;
  }

  /** The argument that an implementation is given. */
  default Object argumentOf(Flux<Object> items) {
    return items;
  }
}
