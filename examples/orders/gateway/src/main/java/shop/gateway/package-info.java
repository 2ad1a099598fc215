/** A WebFlux gateway that turns HTTP requests into calls to the order service. */
package shop.gateway;
