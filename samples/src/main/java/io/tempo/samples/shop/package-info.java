/** A web shop whose carts are stored elements. */
@NullMarked
package io.tempo.samples.shop;

import org.jspecify.annotations.NullMarked;
