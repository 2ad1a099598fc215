package shop.gateway;

import io.ringcall.spring.RingcallClient;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.*;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import shop.api.Orders;
import shop.api.Orders.Delivery;
import shop.api.Orders.Order;
import shop.api.OutOfStock;

@RestController
class OrderRoutes {
  private final Orders.Reactive orders;

  OrderRoutes(@RingcallClient("orders") Orders.Reactive orders) {
    this.orders = orders;
  }

  @PostMapping("/orders")
  Mono<Order> place(@RequestParam String item, @RequestParam int quantity) {
    return orders.place(item, quantity);
  }

  @GetMapping(path = "/orders", produces = MediaType.APPLICATION_NDJSON_VALUE)
  Flux<Order> history() {
    return orders.history();
  }

  @PostMapping("/stock")
  Mono<Integer> restock(@RequestBody Flux<Delivery> deliveries) {
    return orders.restock(deliveries);
  }

  @ExceptionHandler
  @ResponseStatus(HttpStatus.CONFLICT)
  String outOfStock(OutOfStock error) {
    return error.getMessage() + ": " + error.getAvailable() + " left";
  }
}
