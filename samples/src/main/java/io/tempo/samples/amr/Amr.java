package io.tempo.samples.amr;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Phases;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.Positive;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/**
 * Dye drifts over a mesh that follows it. Each cell of the quadtree is an element, which is made by the first call to it
 * and removes itself. Each step has two phases: the dye flows, and then the mesh adapts.
 */
@Command(name = "amr", description = "Moves dye over a quadtree that refines and coarsens: keyed arrays and phases.")
public final class Amr implements Sample {
    @Option(
            names = "--depth",
            paramLabel = "D",
            description = "The finest level, which has 2^D cells on each side, from 3 to 15 (default: 7).",
            converter = Depth.class)
    private int depth = 7;

    @Option(
            names = "--steps",
            paramLabel = "K",
            description = "The number of steps (default: 100).",
            converter = Positive.class)
    private int steps = 100;

    /** The patch needs eight cells a side, and the masses of a deeper tree could overflow. */
    static final class Depth implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("0*([3-9]|1[0-5])")) {
                throw new TypeConversionException("'" + text + "' is not a whole number from 3 to 15");
            }
            return Integer.valueOf(text);
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        Model model = new Model(depth);
        Keyed<Quad, Cell> mesh = tempo.compute(
                Phases.of(2L * steps, self -> start(self, model), Amr::advance).describedAs("depth " + depth));
        Summary found = mesh.reduce(Cell::summary, Summary.NONE, Summary::plus);
        tempo.stop(mesh);

        SerialMesh serial = new SerialMesh(model);
        for (int step = 0; step < steps; step++) {
            serial.flow();
            serial.adapt();
        }
        out.printf(
                "steps = %d, leaves = %d, refinements = %d, coarsenings = %d, dye lost = %d%n",
                steps,
                found.leaves(),
                serial.refinements,
                serial.coarsenings,
                model.firstMass(Quad.ROOT) - found.mass());
        out.printf("checksum %016x%n", found.checksum());
        return found.equals(serial.summary()) && found.mass() == model.firstMass(Quad.ROOT);
    }

    private static Keyed<Quad, Cell> start(Tempo self, Model model) {
        Keyed<Quad, Cell> mesh = self.keyed(
                Cell.class, KeyedSpec.<Quad>named("mesh").locatedBy(Quad::zOrder), cell -> new MeshCell(cell, model));
        mesh.at(Quad.ROOT).seed();
        return mesh;
    }

    private static Keyed<Quad, Cell> advance(Tempo self, Keyed<Quad, Cell> mesh, long phase) {
        if (phase % 2 == 0) {
            mesh.all().flow();
        } else {
            mesh.all().adapt();
        }
        return mesh;
    }

    @Override
    public boolean endsWithItsOwnLine() {
        return true;
    }
}
