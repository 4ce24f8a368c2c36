package io.tempo.pekko;

import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.Inbox;
import io.tempo.Tag;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;
import org.apache.pekko.event.Logging;

/**
 * A Pekko actor that forwards its messages to one chare. It keeps an inbox open until it ends, so that Tempo reports no
 * deadlock while messages wait in the actor's mailbox.
 */
final class TagSender<T> extends UntypedAbstractActor {
    private final Inbox inbox;
    private final ChareProxy chare;
    private final Tag<T> tag;

    private final CompletableFuture<Boolean> end;

    private TagSender(Inbox inbox, ChareProxy chare, Tag<T> tag, CompletableFuture<Boolean> end) {
        this.end = end;
        this.inbox = inbox;
        this.chare = chare;
        this.tag = tag;
    }

    /** The actor runs on the blocking dispatcher, because a send can wait for a slow receiver. */
    static <T> Props props(Inbox inbox, ChareProxy chare, Tag<T> tag, CompletableFuture<Boolean> end) {
        return Props.create(UntypedAbstractActor.class, () -> new TagSender<>(inbox, chare, tag, end))
                .withDispatcher("pekko.actor.default-blocking-io-dispatcher");
    }

    static void stopWhenDone(ActorRef sender) {
        sender.tell(PoisonPill.getInstance(), ActorRef.noSender());
    }

    @Override
    @SuppressWarnings("unchecked") // The application has it only as an ActorRef<T>.
    public void onReceive(Object message) {
        try {
            inbox.send(chare, tag, (T) message);
        } catch (ChareStoppedError jobIsClosed) {
            getContext().stop(getSelf());
        } catch (RuntimeException e) {
            Logging.getLogger(getContext().getSystem(), this).error(e, "A message {} for {} is dropped.", tag, chare);
        }
    }

    @Override
    public void postStop() {
        inbox.close();
        end.complete(true);
    }
}
