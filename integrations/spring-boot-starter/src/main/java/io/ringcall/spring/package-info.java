/**
 * The Spring Boot starter's annotations and customizers, which inject remote interfaces and serve
 * beans.
 */
package io.ringcall.spring;
