/** The order service, which keeps its stock and orders in a database. */
package shop.service;
