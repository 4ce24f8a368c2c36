package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.Tag;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class SplitTest extends Contract {
    private static final Tag<CollectionProxy> TEAM = Tag.of("team");

    @Test
    void membersAreOrderedByKeyAndThenByIndexAndTeamsWorkSideBySide() {
        run(9, self -> {
            Member team = self.split(self.index() % 2, -(self.index() / 4));
            assertThat(team.allgather(self.index()))
                    .isEqualTo(self.index() % 2 == 0 ? List.of(8, 4, 6, 0, 2) : List.of(5, 7, 1, 3));
            assertThat(team.collection().indexOf(team.proxy())).isEqualTo(team.index());
            assertThat(team.collection().indexOf(self.proxy())).isEqualTo(-1);
            Member pair = team.split(team.index() / 2, 0);
            for (int round = 0; round < 20; round++) {
                assertThat(pair.allreduce(1, Op.sum())).isEqualTo(pair.size());
            }
            assertThat(new HashSet<>(self.allgather(pair.collection()))).hasSize(5);
        });
    }

    @Test
    void whatIsSentToOneAddressIsNeverReceivedAtTheOther() {
        run(4, self -> {
            Member library = self.split(0, self.index());
            int next = (self.index() + 1) % 4;
            library.send(next, TEXT, "library");
            self.send(next, TEXT, "program");
            assertThat(self.receive(Match.any())).isEqualTo("program");
            assertThat(self.probe(Match.any())).isFalse();
            assertThat(library.receiveMessage(TEXT))
                    .isEqualTo(new Message<>(library.collection().at((self.index() + 3) % 4), TEXT, "library"));
        });
    }

    @Test
    void anOutsiderCanSendToJoinAndStopJustOneTeam() {
        ChareProxy main = tempo.proxy();
        ArrayProxy all = tempo.array(6, self -> {
            Member team = self.split(self.index() % 2, 0);
            if (team.index() == 0) {
                self.send(main, TEAM.at(self.index()), team.collection());
            }
            self.send(main, NUMBER, self.index() + team.receive(NUMBER));
            if (self.index() % 2 == 1) {
                team.receive((team.index() + 1) % 3, NEVER);
            }
        });
        CollectionProxy even = tempo.receive(TEAM.at(0));
        CollectionProxy odd = tempo.receive(TEAM.at(1));
        tempo.sendAll(even, NUMBER, 10);
        tempo.join(even);
        assertThat(List.of(tempo.receive(NUMBER), tempo.receive(NUMBER), tempo.receive(NUMBER)))
                .containsExactlyInAnyOrder(10, 12, 14);
        tempo.sendAll(odd, NUMBER, 20);
        assertThat(List.of(tempo.receive(NUMBER), tempo.receive(NUMBER), tempo.receive(NUMBER)))
                .containsExactlyInAnyOrder(21, 23, 25);
        assertThat(tempo.join(odd, MOMENT)).isFalse();
        tempo.stop(odd);
        tempo.join(all);
    }

    @Test
    void aTeamOutlivesTheOtherMembersAndNoticesTheEndOfItsOwn() {
        assertThat(failureOf(6, self -> {
                    Member team = self.split(self.index() % 2, 0);
                    if (self.index() % 2 == 0) {
                        self.join(self.collection().at(1));
                        team.barrier();
                        if (self.index() != 4) {
                            team.barrier();
                        }
                    }
                }))
                .hasMessageContainingAll("barrier #2", "member 4");
    }
}
