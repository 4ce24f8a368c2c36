/**
 * Typed actors: calls of an interface's methods as messages, and their replies.
 */
@NullMarked
package io.tempo.internal.actor;

import org.jspecify.annotations.NullMarked;
