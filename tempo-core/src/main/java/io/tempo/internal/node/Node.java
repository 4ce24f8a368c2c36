package io.tempo.internal.node;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.Tempo;
import io.tempo.internal.actor.ActorRuntime;
import io.tempo.internal.actor.DelayedCalls;
import io.tempo.internal.actor.NodeRegistry;
import io.tempo.internal.actor.Replies;
import io.tempo.internal.actor.ReplyRecorder;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ChareStopper;
import io.tempo.internal.chare.CoreWaitRecorder;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.context.ChareContext;
import io.tempo.internal.context.ContextServices;
import io.tempo.internal.context.MemberContext;
import io.tempo.internal.coordinator.CoordinatorServices;
import io.tempo.internal.coordinator.SteppedArrays;
import io.tempo.internal.drain.Drains;
import io.tempo.internal.elastic.NodeChangeServices;
import io.tempo.internal.elastic.NodeManager;
import io.tempo.internal.future.SentPendings;
import io.tempo.internal.future.StageResult;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobAborter;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.keyed.ElementRouter;
import io.tempo.internal.keyed.KeyedArrays;
import io.tempo.internal.keyed.KeyedBalancer;
import io.tempo.internal.keyed.KeyedCalls;
import io.tempo.internal.keyed.KeyedEndings;
import io.tempo.internal.keyed.KeyedServices;
import io.tempo.internal.keyed.Repartitioner;
import io.tempo.internal.keyed.proxy.KeyedRuntime;
import io.tempo.internal.messaging.Delivery;
import io.tempo.internal.messaging.DirectRouter;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.messaging.Metrics;
import io.tempo.internal.messaging.NodeWatch;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.monitor.CycleDetector;
import io.tempo.internal.monitor.DeadlockDetector;
import io.tempo.internal.monitor.MonitorServices;
import io.tempo.internal.monitor.NodeJmx;
import io.tempo.internal.monitor.Pinning;
import io.tempo.internal.monitor.StatusCollector;
import io.tempo.internal.monitor.TraceCollector;
import io.tempo.internal.phases.PhaseLoop;
import io.tempo.internal.phases.PhaseParticipant;
import io.tempo.internal.phases.PhaseServices;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.shared.SharedValues;
import io.tempo.internal.spawn.ChareLauncher;
import io.tempo.internal.spawn.NameRegistry;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.spawn.SpawnListener;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.steal.OwnedForks;
import io.tempo.internal.steal.StealServices;
import io.tempo.internal.steal.WorkStealing;
import io.tempo.internal.steps.ArrayEndings;
import io.tempo.internal.steps.RecoverySpawnListener;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.steps.StepRouter;
import io.tempo.internal.steps.StepServices;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.stop.JobStop;
import io.tempo.internal.stop.SignalledWorkers;
import io.tempo.internal.stop.WorkerStop;
import io.tempo.internal.stored.StoreClient;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeTasks;
import io.tempo.internal.team.CollectivePackets;
import io.tempo.internal.team.CollectiveReceiver;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.team.TeamServices;
import io.tempo.spi.Environment;
import io.tempo.spi.NodeProcess;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import org.jspecify.annotations.Nullable;

/** One node of a job. It builds the node's parts, from the lowest package up, and gives each the parts that it uses. */
public final class Node {
    private final NodeContext node;
    private final Wire wire;
    private final Network network;
    private final ChareServices chares;
    private final Directory directory;
    private final ContextServices contexts;
    private final ActorRuntime actors;
    private final SteppedArrays steppedArrays;
    private final SharedValues shared;
    private final KeyedRuntime keyedCalls;
    private final StoreClient store;
    private final PhaseLoop phases;
    private final StatusCollector status;
    private final DeadlockDetector deadlocks;
    private final CycleDetector cycles;
    private final NodeProcess process;
    private final CheckpointRequests checkpointRequests;
    private final Shutdown shutdown;
    private final NodeManager nodeManager;
    private final NodeLossHandler lossHandler;

    /** Null unless the job is profiled or traced. */
    private final @Nullable TraceCollector traces;

    private volatile @Nullable NodeJmx management;

    private Node(Environment environment, Settings settings) {
        node = NodeContext.of(environment, settings);
        wire = environment.wire();
        process = environment.wire().process();

        Membership membership = Membership.atStartOf(node, wire.admissions());
        network = new Network(node, wire, membership);
        Rpc rpc = new Rpc(node, network, membership);

        JobState job = new JobState();
        FailureRegistry failures = new FailureRegistry(node, rpc, job);
        TerminationDetector termination = new TerminationDetector(node, membership, rpc);
        LostNodes lostNodes = new LostNodes(node, membership);

        chares = new ChareServices(
                node, rpc, job, failures, new JobAborter(node, network, rpc, job, failures), termination);
        if (node.recorder() != null) {
            node.scheduler().reportCoreWaitsTo(new CoreWaitRecorder(chares, node.recorder()));
        }
        directory = new Directory(chares);
        SentPendings pendings = new SentPendings(chares, lostNodes);
        node.codec().useHandles(pendings);

        FlowControl flowControl = new FlowControl(node, rpc, chares.unreadBytes());
        Delivery delivery = new Delivery(node, network, directory, flowControl);
        Timers timers = new Timers(flowControl);
        MessageLogs logs = new MessageLogs(node, network, rpc, directory, delivery);

        Replies replies = new Replies(node, network, rpc, logs.areKept() ? logs.replies : ReplyRecorder.NONE);
        BackgroundTask.Starter tasks = new BackgroundTask.Starter(node, network, job, failures);
        NodeTasks nodeTasks = new NodeTasks(rpc, tasks);
        store = new StoreClient(node, job, wire.store());
        KeyedArrays keyed = new KeyedArrays(new KeyedServices(
                chares, membership, network, directory, flowControl, replies, logs, nodeTasks, store));

        // Its listener for losses comes first, so that a watcher finds the arrays held.
        Repartitioner repartitioner = new Repartitioner(keyed);

        ArrayEndings arrayEndings = new ArrayEndings(node.scheduler(), rpc, logs);
        KeyedEndings endings = new KeyedEndings(keyed, arrayEndings);
        DeathWatch deathWatch = new DeathWatch(chares, directory, lostNodes, endings);
        ChareStopper stopper = new ChareStopper(rpc, directory, endings);
        NameRegistry names = new NameRegistry(rpc, deathWatch);

        CollectivePackets collectivePackets = new CollectivePackets(node.job(), node.mostNodes());
        CollectiveReceiver.register(collectivePackets, network, rpc, directory);
        TeamServices teams =
                new TeamServices(new AlgorithmTable(node.config()), collectivePackets, network, rpc, deathWatch);
        ChareLauncher launcher = new ChareLauncher(directory, teams, this::newContext);
        Results results = new Results(node, rpc, deathWatch);

        OwnedForks ownedForks = new OwnedForks();
        StepServices steps = new StepServices(
                node, network, rpc, job, directory, timers, launcher, results, logs, arrayEndings, ownedForks);
        StepParticipants participants = new StepParticipants(steps);
        nodeTasks.add(participants);
        shared = new SharedValues(chares, membership, tasks, participants);
        checkpointRequests = new CheckpointRequests(chares);
        steppedArrays = new SteppedArrays(new CoordinatorServices(
                node,
                membership,
                lostNodes,
                rpc,
                job,
                failures,
                termination,
                names,
                tasks,
                nodeTasks,
                participants,
                shared.checkpoints,
                checkpointRequests));

        // Stepped and keyed arrays plug into the lower parts here, through those parts' interfaces.
        DirectRouter direct = new DirectRouter(node, network, flowControl, delivery);
        Router router = new ElementRouter(keyed, direct, new StepRouter(steps, participants, flowControl, direct));
        SpawnListener spawnListener = new RecoverySpawnListener(participants, deathWatch, lostNodes, failures);

        Spawner spawner = new Spawner(node, network, rpc, termination, lostNodes, launcher, results, spawnListener);
        contexts = new ContextServices(
                router,
                timers,
                deathWatch,
                new NodeWatch(node, membership, job, timers),
                stopper,
                failures,
                spawner,
                results,
                new WorkStealing(new StealServices(
                        chares,
                        membership,
                        network,
                        lostNodes,
                        deathWatch,
                        spawner,
                        launcher,
                        spawnListener,
                        ownedForks)),
                keyed,
                names,
                new Metrics(network, rpc, directory, chares.totals(), delivery),
                new Drains(network, rpc),
                shared,
                participants);
        actors = new ActorRuntime(
                node, router, replies, deathWatch, spawner, new DelayedCalls(spawner, deathWatch, membership));
        keyedCalls = new KeyedCalls(keyed, chare -> newContext(chare, null));

        MonitorServices monitored = new MonitorServices(
                node,
                membership,
                network,
                rpc,
                job,
                failures,
                directory,
                chares.hostThreads(),
                stopper,
                timers,
                replies);
        Pinning pinning = new Pinning(directory, node.log());
        status = new StatusCollector(monitored, pinning);
        deadlocks = new DeadlockDetector(monitored, pinning, status, logs::explainDeadlock);
        cycles = new CycleDetector(monitored, pinning, status);
        traces = node.recorder() == null ? null : new TraceCollector(node, rpc, node.recorder());

        KeyedBalancer balancer = new KeyedBalancer(keyed, tasks, logs::isHoldingAny);
        PhaseParticipant participant = new PhaseParticipant(keyed, ownedForks);
        nodeTasks.add(participant);
        phases = new PhaseLoop(new PhaseServices(
                keyed,
                balancer,
                participant,
                shared.checkpoints,
                tasks,
                checkpointRequests,
                deadlocks::awaitQuiescence,
                steppedArrays::isAnyRunning));

        shutdown = new Shutdown(chares, network, directory, this::release);
        NodeChangeServices elastic = new NodeChangeServices(
                keyed.services,
                wire.admissions(),
                lostNodes,
                tasks,
                contexts,
                logs,
                steppedArrays,
                shared,
                pendings,
                balancer,
                repartitioner,
                participant,
                traces);
        nodeManager = new NodeManager(elastic, shutdown::leave);
        lossHandler = new NodeLossHandler(
                chares,
                network,
                membership,
                directory,
                lostNodes,
                logs,
                new JobRecovery(elastic, phases, endings, nodeManager),
                flowControl,
                shutdown);
    }

    /** Starts node 0, and returns its main chare. */
    public static Tempo startMain(Environment environment, Settings settings) {
        return new Node(environment, settings).startMain();
    }

    private Tempo startMain() {
        LocalChare main = contexts.spawner().createHosted(Id.Kind.MAIN);
        JobStop stop = new JobStop(
                chares, process, checkpointRequests, steppedArrays::isAnyRunning, deadlocks::quiescenceStamp);
        new SignalledWorkers(node, chares.rpc(), stop, checkpointRequests, nodeManager::drain).listen();
        open();
        if (traces != null) {
            traces.start();
            shutdown.beforeDisconnect(traces::finish);
            requireNonNull(node.recorder()).began(main.ref);
        }
        if (node.settings().detectsDeadlock()) {
            deadlocks.start(main);
        }
        stop.listen();
        nodeManager.listen();
        return new MainContext(
                contexts,
                main,
                steppedArrays,
                phases,
                deadlocks,
                status,
                nodeManager,
                checkpointRequests,
                stop,
                shutdown);
    }

    /** Runs a worker node until the job is over, and tells whether node 0 closed the job. */
    public static boolean serve(Environment environment, Settings settings) {
        Node worker = new Node(environment, settings);
        WorkerStop stop = new WorkerStop(worker.node, worker.chares.rpc(), worker.process);
        worker.open();
        return stop.serve(worker.shutdown::serve);
    }

    private Chare newContext(LocalChare chare, @Nullable Rendezvous firstCall) {
        return firstCall == null
                ? new ChareContext(contexts, chare, chare.ref)
                : new MemberContext(contexts, chare, chare.ref.index(), firstCall);
    }

    private void open() {
        NodeRegistry.NODES.add(actors);
        StageResult.NODES.add(chares);
        KeyedRuntime.NODES.add(keyedCalls);
        shared.open();
        if (node.settings().usesJmx() && !node.scheduler().isSimulated()) {
            management = new NodeJmx(node, contexts.metrics(), status);
        }
        chares.aborter().start(directory);
        network.start(lossHandler);
        if (node.settings().detectsDeadlock()) {
            cycles.start();
        }
    }

    private void release() {
        NodeRegistry.NODES.remove(actors);
        StageResult.NODES.remove(chares);
        KeyedRuntime.NODES.remove(keyedCalls);
        shared.close();
        try (Scheduler scheduler = node.scheduler();
                wire;
                NodeJmx shown = management) {
            network.close();
            steppedArrays.close();
            store.close();
        }
    }
}
