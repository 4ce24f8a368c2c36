/** Holds a chare's messages, and finds the oldest that matches. */
@NullMarked
package io.tempo.internal.mailbox;

import org.jspecify.annotations.NullMarked;
