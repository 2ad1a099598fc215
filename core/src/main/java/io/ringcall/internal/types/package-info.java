/** What reflection says about users' types: their arguments, nullness, properties and makers. */
package io.ringcall.internal.types;
