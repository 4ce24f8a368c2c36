/** What a node knows before it talks to any other: its checked settings, addresses, secret and class path. */
@NullMarked
package io.tempo.pekko.internal.config;

import org.jspecify.annotations.NullMarked;
