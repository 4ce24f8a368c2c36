package io.tempo.contract.generator;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Shared;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A stepped array whose member count depends on the job's nodes, so that a resume on other nodes is a resize. Its members
 * divide a ring of cells, whose values do not depend on that count. The results of a {@link Program} do.
 */
final class ResizedProgram implements Generated {
    private static final Tag<Long> CELL = Tag.of("cell");

    private final Shape shape;
    private final List<Integer> memberCounts;

    /** @param movePeriod the steps between two moves of a member, or 0 for none */
    private record Shape(int cells, int steps, boolean isRoundRobin, boolean forks, int movePeriod) {
        int ownerOf(int cell, int members) {
            return isRoundRobin ? cell % members : cell * members / cells;
        }

        IntStream cellsOf(Member self) {
            return IntStream.range(0, cells).filter(cell -> ownerOf(cell, self.size()) == self.index());
        }
    }

    private record Cell(int number, long value, Shared<Long> weight) {}

    ResizedProgram(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        shape = new Shape(
                random.nextInt(1, 10),
                random.nextInt(8, 16),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextInt(4));
        memberCounts = random.ints(4, 1, 8).boxed().toList();
    }

    @Override
    public boolean isResumable() {
        return true;
    }

    @Override
    public Result run(Tempo tempo) {
        ArraySpec spec = ArraySpec.of(memberCounts.get(tempo.nodes() % memberCounts.size()));
        ArrayProxy members = tempo.array(shape.isRoundRobin ? spec.roundRobin() : spec, stepsOf(shape, tempo.proxy()));
        long firstStep = tempo.firstStep(members);
        List<Long> values = IntStream.range(0, shape.cells)
                .mapToObj(cell -> tempo.receive(Program.RESULT.at(cell)))
                .toList();
        long finishedAtNanos = tempo.now().toNanos();
        tempo.join(members);
        List<Result.Report> reports = new ArrayList<>();
        while (tempo.probe(Outside.REPORT)) {
            reports.add(tempo.receive(Outside.REPORT));
        }
        reports.sort(Result.Report.ORDER);
        return new Result(values, reports, List.of(firstStep), 0, finishedAtNanos);
    }

    private static Steps<List<Cell>, Boolean> stepsOf(Shape shape, ChareProxy main) {
        return Steps.<List<Cell>>of(
                        shape.steps,
                        self -> shape.cellsOf(self)
                                .mapToObj(cell -> new Cell(cell, cell, self.share(cell + 3L)))
                                .toList(),
                        (self, cells, step) -> step(shape, main, self, cells, step))
                .resizedBy((self, saved) -> shape.cellsOf(self)
                        .mapToObj(number -> saved.get(shape.ownerOf(number, saved.size())).stream()
                                .filter(cell -> cell.number == number)
                                .findFirst()
                                .orElseThrow())
                        .toList())
                .finish((self, cells) -> {
                    cells.forEach(cell -> self.send(main, Program.RESULT.at(cell.number), cell.value));
                    return true;
                });
    }

    private static List<Cell> step(Shape shape, ChareProxy main, Member self, List<Cell> cells, long step) {
        self.declareWork(Duration.ofNanos(self.index() == 0 ? 900_000 : 300_000));
        for (Cell cell : cells) {
            int next = (cell.number + 1) % shape.cells;
            self.send(shape.ownerOf(next, self.size()), CELL.at(next), cell.value);
        }
        long sum = self.allreduce(cells.stream().mapToLong(Cell::value).sum(), Op.<Long>sum());
        List<Cell> after = new ArrayList<>();
        for (Cell cell : cells) {
            Shared<Long> weight = cell.weight;
            long input = shape.forks ? self.forkAnywhere(child -> weight.get()).await() : weight.get();
            long value = Turn.mix(Turn.mix(cell.value, self.receive(CELL.at(cell.number))), sum * input);
            self.send(main, Outside.REPORT, new Result.Report(0, step, cell.number, "cell", value));
            after.add(new Cell(cell.number, value, weight));
        }
        if (shape.movePeriod > 0 && step % shape.movePeriod == 0) {
            self.moveTo(Math.floorMod(sum + self.index(), self.nodes()));
        }
        return after;
    }

    @Override
    public String toString() {
        return shape + " with the member counts " + memberCounts;
    }
}
