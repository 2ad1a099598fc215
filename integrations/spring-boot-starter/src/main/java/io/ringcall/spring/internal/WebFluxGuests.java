package io.ringcall.spring.internal;

import io.ringcall.internal.caller.Guests;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;

/**
 * Lets the calls that are part of a WebFlux request run on the event loop that makes them. It is no
 * {@code WebFilter}, since Spring puts two more operators round each of those.
 */
final class WebFluxGuests implements HttpHandlerDecoratorFactory {
  @Override
  public HttpHandler apply(HttpHandler inner) {
    return (request, response) -> inner.handle(request, response).contextWrite(Guests.WELCOME);
  }
}
