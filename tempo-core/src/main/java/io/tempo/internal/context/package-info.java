/**
 * The {@code Chare} and {@code Member} objects that a program calls. They check the call and pass it on.
 *
 * <p>{@link MessagingContext} implements sends and receives, {@link ChareContext} adds the rest of {@code Chare}, and
 * {@link MemberContext} adds the collectives. The work is done by the parts in {@link ContextServices}. Each object
 * stands for one <i>address</i> of a chare: a member has a further address, and a further object, for each split that
 * it is in. The number that tells those addresses apart is also called their {@code context}.
 */
@NullMarked
package io.tempo.internal.context;

import org.jspecify.annotations.NullMarked;
