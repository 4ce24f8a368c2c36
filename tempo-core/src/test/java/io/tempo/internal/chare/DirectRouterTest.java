package io.tempo.internal.chare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.Tempo;
import org.junit.jupiter.api.Test;

class DirectRouterTest {
    @Test
    void messagesToEndedCharesAreCounted() {
        Tag<Integer> tag = Tag.of("late");
        try (Tempo tempo = Tempo.start()) {
            ChareProxy chare = tempo.spawn(self -> {});
            ArrayProxy array = tempo.array(3, self -> {
                if (self.index() == 0) {
                    self.receive(tag);
                }
            });
            tempo.join(chare);
            tempo.join(array.at(1));
            tempo.join(array.at(2));
            DirectRouter post = ((ChareContext) tempo).node.post;

            tempo.send(chare, tag, 1);
            tempo.send(array.at(1), tag, 1);
            assertThat(post.dropped()).isEqualTo(2);
            tempo.sendAll(array, tag, 1);
            assertThat(post.dropped()).isEqualTo(4);
            tempo.join(array);
            tempo.sendAll(array, tag, 1);
            assertThat(post.dropped()).isEqualTo(7);
        }
    }
}
