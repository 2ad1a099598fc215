package shop.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import reactor.core.publisher.Flux;
import shop.api.Orders;
import shop.api.Orders.Delivery;
import shop.api.OutOfStock;

@SpringBootTest(properties = "ringcall.server.address=local://orders")
class OrderServiceTest {
  @AutoClose final Device customerDevice = deviceWith("customer-token");
  @AutoClose final Device managerDevice = deviceWith("manager-token");
  final Orders customer = customerDevice.proxy(Orders.class);
  final Orders manager = managerDevice.proxy(Orders.class);

  @Test
  void anOrderThatFailsIsRolledBack() {
    manager.restock(Flux.just(new Delivery("tea", 3)));
    Orders.Order placed = customer.place("tea", 2);

    OutOfStock refusal = assertThrows(OutOfStock.class, () -> customer.place("tea", 2));

    assertThat(refusal.getAvailable()).isEqualTo(1);
    assertThat(customer.history().toIterable()).containsExactly(placed);
  }

  @Test
  void anUploadThatFailsIsRolledBack() {
    Flux<Delivery> upload = Flux.just(new Delivery("rice", 5), new Delivery("salt", -1));

    var failure = assertThrows(DeviceCallException.class, () -> manager.restock(upload));

    assertThat(failure.reason()).isEqualTo(Reason.BAD_ARGUMENTS);
    assertThrows(OutOfStock.class, () -> customer.place("rice", 1));
  }

  @Test
  void onlyAManagerMayRestock() {
    var failure = assertThrows(DeviceCallException.class, () -> customer.restock(Flux.empty()));

    assertThat(failure.reason()).isEqualTo(Reason.DENIED);
    assertThat(failure.mayHaveRun()).isFalse();
  }

  static Device deviceWith(String token) {
    return Device.builder("local://orders?timeout=1m")
        .interceptor(
            (call, next) -> {
              call.putMetadata("authorization", "Bearer " + token);
              return next;
            })
        .build();
  }
}
