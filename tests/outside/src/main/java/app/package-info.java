/** Programs that use the published artifacts from outside the build. */
package app;
