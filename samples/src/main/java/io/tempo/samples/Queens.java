package io.tempo.samples;

import io.tempo.Chare;
import io.tempo.Pending;
import io.tempo.Tempo;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Counts the ways to place n queens. Each branch near the top of the search tree is a fork that any node may take. */
@Command(name = "queens", description = "Counts the solutions of the n queens problem: fork across nodes.")
public final class Queens implements Sample {
    @Mixin
    private SizeOption size = new SizeOption();

    /** The counts are those of sequence A000170 in the OEIS. */
    private record Problem(int queens, long solutions) {}

    /**
     * Bit masks over the squares of the next row: all squares, and those that a queen attacks along a column, a rising
     * diagonal and a falling diagonal.
     */
    private record Board(int row, int columns, int rising, int falling) {
        boolean isSolved() {
            return columns == row;
        }

        int safeSquares() {
            return row & ~(columns | rising | falling);
        }

        Board withQueenOn(int square) {
            return new Board(row, columns | square, (rising | square) << 1, (falling | square) >> 1);
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        Problem problem = size.choose(new Problem(12, 14_200), new Problem(14, 365_596), new Problem(16, 14_772_512));
        long solutions = count(tempo, new Board((1 << problem.queens) - 1, 0, 0, 0), elements);
        out.println("solutions for " + problem.queens + " queens = " + solutions);
        return solutions == problem.solutions;
    }

    private static long count(Chare self, Board board, int tasks) {
        int safe = board.safeSquares();
        if (tasks == 1 || safe == 0) {
            return countAlone(board);
        }
        int tasksOfBranch = Math.ceilDiv(tasks, Integer.bitCount(safe));
        List<Pending<Long>> branches = new ArrayList<>();
        for (; safe != 0; safe &= safe - 1) {
            Board next = board.withQueenOn(Integer.lowestOneBit(safe));
            branches.add(self.forkAnywhere(child -> count(child, next, tasksOfBranch)));
        }
        return branches.stream().mapToLong(Pending::await).sum();
    }

    private static long countAlone(Board board) {
        long solutions = board.isSolved() ? 1 : 0;
        for (int safe = board.safeSquares(); safe != 0; safe &= safe - 1) {
            solutions += countAlone(board.withQueenOn(Integer.lowestOneBit(safe)));
        }
        return solutions;
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 100;
    }
}
