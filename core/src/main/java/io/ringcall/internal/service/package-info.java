/**
 * A service's functions and the code that answers them, apart from any connection. The server runs
 * them, and whatever imitates or adapts a service reads them.
 */
package io.ringcall.internal.service;
