/**
 * Typed actors: calls of an interface's methods as messages, and their replies.
 *
 * <p>An <i>entry method</i> is a method of the actor's interface. {@link EntryProxy} turns a call of one into a
 * message, and {@link EntryServer} runs it in the actor's chare. If the method has a result, the caller waits in a
 * {@link PendingCall} with a number, its <i>ticket</i>, by which {@link Replies} routes the {@link Reply} back. A reply
 * is <i>deferred</i> if the method returned a {@code Pending} that is not done yet. {@link NodeRegistry} lets a proxy
 * find the node of the thread that calls it.
 */
@NullMarked
package io.tempo.internal.actor;

import org.jspecify.annotations.NullMarked;
