package shop.api;

import io.ringcall.FunctionPrefix;
import jakarta.validation.constraints.Positive;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@FunctionPrefix("orders.")
public interface Orders {
  record Order(long id, String customer, String item, int quantity) {}

  record Delivery(String item, int quantity) {}

  Order place(String item, @Positive int quantity) throws OutOfStock;

  /** Adds all the deliveries to the stock, or none, and gives their number. */
  int restock(Flux<Delivery> deliveries);

  /** The caller's orders, oldest first. */
  Flux<Order> history();

  /** The same functions, for a caller that must not block. */
  @FunctionPrefix("orders.")
  interface Reactive {
    Mono<Order> place(String item, int quantity) throws OutOfStock;

    Mono<Integer> restock(Flux<Delivery> deliveries);

    Flux<Order> history();
  }
}
