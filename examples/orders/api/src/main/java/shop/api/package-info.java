/** The interface that the order service serves and the gateway calls. */
package shop.api;
