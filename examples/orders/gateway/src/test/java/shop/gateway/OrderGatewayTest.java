package shop.gateway;

import static org.mockito.Mockito.when;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.reactive.server.WebTestClient;
import reactor.core.publisher.Mono;
import shop.api.Orders;
import shop.api.OutOfStock;

@SpringBootTest
class OrderGatewayTest {
  @MockitoBean Orders.Reactive orders;

  @Test
  void outOfStockIsAConflict(ApplicationContext context) {
    when(orders.place("tea", 9)).thenReturn(Mono.error(new OutOfStock("not enough tea", 1)));

    WebTestClient.bindToApplicationContext(context)
        .configureClient()
        .responseTimeout(Duration.ofMinutes(1))
        .build()
        .post()
        .uri("/orders?item=tea&quantity=9")
        .exchange()
        .expectStatus()
        .isEqualTo(409)
        .expectBody(String.class)
        .isEqualTo("not enough tea: 1 left");
  }
}
