package io.tempo.pekko;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pekko.actor.Address;
import org.apache.pekko.cluster.Member;

/**
 * Turns the verdicts of Pekko's failure detector into lost nodes.
 *
 * <p>A job cannot go on without any of its nodes, so there is no majority to find: node 0 downs whoever stays
 * unreachable. That is counted in looks and not by the clock, so a job that is suspended as a whole, and then resumed,
 * has time to hear from its nodes again.
 */
final class Lookout implements Runnable {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final int LOOKS_BEFORE_LOSS = 3;

    private final PekkoNode pekko;
    private final int self;
    private final List<Endpoint> roster;
    private final Duration failureTimeout;
    private final Inbound inbound;
    private final int[] looksUnreachable;

    Lookout(PekkoNode pekko, int self, List<Endpoint> roster, Duration failureTimeout, Inbound inbound) {
        this.pekko = pekko;
        this.self = self;
        this.roster = roster;
        this.failureTimeout = failureTimeout;
        this.inbound = inbound;
        this.looksUnreachable = new int[roster.size()];
    }

    /** Returns the part of the timeout that is left for the failure detector. */
    static Duration acceptablePause(Duration failureTimeout) {
        return failureTimeout.minus(INTERVAL.multipliedBy(LOOKS_BEFORE_LOSS));
    }

    void start() {
        pekko.system.registerOnTermination(() -> loseAll("the ActorSystem of node " + self + " has ended"));
        pekko.system.scheduler().scheduleWithFixedDelay(INTERVAL, INTERVAL, this, pekko.system.dispatcher());
    }

    @Override
    public void run() {
        if (pekko.cluster.isTerminated()) {
            loseAll("it has dropped node " + self + " from the cluster");
            return;
        }
        Set<Address> unreachable = pekko.cluster.state().getUnreachable().stream()
                .map(Member::address)
                .collect(Collectors.toSet());
        for (int node = 0; node < roster.size(); node++) {
            Address address = pekko.addressOf(roster.get(node));
            looksUnreachable[node] = node != self && unreachable.contains(address) ? looksUnreachable[node] + 1 : 0;
            if (looksUnreachable[node] == LOOKS_BEFORE_LOSS) {
                inbound.onNodeLost(
                        node,
                        "it has not answered at " + roster.get(node) + " for "
                                + ClusterSettings.describe(failureTimeout) + " (tempo.cluster.failure-timeout)");
                if (self == 0) {
                    pekko.cluster.down(address);
                }
            }
        }
    }

    private void loseAll(String reason) {
        for (int node = 0; node < roster.size(); node++) {
            if (node != self) {
                inbound.onNodeLost(node, reason);
            }
        }
    }
}
