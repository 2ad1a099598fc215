package io.ringcall.kotlin

import io.ringcall.client.Device
import io.ringcall.server.Server
import io.ringcall.server.Service
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows
import reactor.core.publisher.Mono

sealed interface Payment

data class Card(val last4: String, val holder: String? = null) : Payment

data object Cash : Payment

data class Order(val id: Long, val notes: List<String?>, val payment: Payment, val rank: Int?)

class OutOfStock(val sku: String) : Exception("no $sku left")

interface Shop {
  suspend fun place(order: Order): Order

  suspend fun find(id: Long?): Order?

  @Throws(OutOfStock::class) suspend fun reserve(sku: String)

  suspend fun hang(): String

  fun touch(): Mono<Unit>

  fun count(): Flow<Int>

  fun twice(numbers: Flow<Int>): Flow<Int>
}

/** The same functions, as Java would have them. */
interface PlainShop {
  fun reserve(sku: String?)

  fun touch(): Mono<Void>
}

class KotlinTest {
  private val started = CompletableDeferred<Unit>()
  private val cancelled = CompletableDeferred<Unit>()

  private val code =
      object : Shop {
        override suspend fun place(order: Order) = order.also { delay(1) }

        override suspend fun find(id: Long?): Order? = null

        override suspend fun reserve(sku: String) {
          if (sku == "gone") throw OutOfStock(sku)
        }

        override suspend fun hang(): String {
          try {
            started.complete(Unit)
            awaitCancellation()
          } finally {
            cancelled.complete(Unit)
          }
        }

        override fun touch() = Mono.just(Unit)

        override fun count() = flow { for (i in 0..Int.MAX_VALUE) emit(i) }

        override fun twice(numbers: Flow<Int>) = numbers.map { 2 * it }
      }

  private val server = Server.bind("local://kotlin", Service.of(Shop::class.java, code)).block()!!
  private val device = Device.at(server.address())
  private val shop = device.proxy(Shop::class.java)

  @AfterEach
  fun close() {
    device.close()
    server.close()
  }

  @Test
  fun dataClassesAndObjectsTravel(): Unit = runBlocking {
    val order = Order(1, listOf("a", null), Card("4242"), null)
    assertThat(shop.place(order)).isEqualTo(order)
    assertThat(shop.place(order.copy(payment = Cash)).payment).isSameAs(Cash)
    assertThat(shop.find(null)).isNull()
  }

  @Test
  fun onlyNullableTypesTakeNull() {
    val place = device.functions().block()!!.single { it.name() == "place" }
    assertThat(place.namedSignature())
        .startsWith("(order: Order{id: i64, notes: list<string?>, payment: Payment(")
        .contains("Card{last4: string, holder: string?}", "rank: i32?})")
    assertThat(assertThrows<RuntimeException> { device.proxy(PlainShop::class.java).reserve(null) })
        .hasMessageContaining("parameter sku: null cannot travel")
  }

  @Test
  fun unitIsNoResult(): Unit = runBlocking {
    shop.reserve("here")
    assertThat(shop.touch().block()).isEqualTo(Unit)
    device.proxy(PlainShop::class.java).reserve("here")
    assertThat(device.proxy(PlainShop::class.java).touch().block()).isNull()
  }

  @Test
  fun aDeclaredExceptionArrivesAsItself(): Unit = runBlocking {
    val error = assertThrows<OutOfStock> { shop.reserve("gone") }
    assertThat(error.sku).isEqualTo("gone")
    assertThat(error).hasMessage("no gone left")
  }

  @Test
  fun cancellingTheCallerCancelsTheHandler(): Unit = runBlocking {
    val caller = launch { shop.hang() }
    started.await()
    caller.cancel()
    cancelled.await()
  }

  @Test
  fun flowsGoBothWays(): Unit = runBlocking {
    assertThat(shop.count().take(3).toList()).containsExactly(0, 1, 2)
    assertThat(shop.twice(flowOf(1, 2)).toList()).containsExactly(2, 4)
  }
}
