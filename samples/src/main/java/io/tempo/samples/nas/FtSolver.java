package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.samples.nas.Fft.Direction;
import io.tempo.samples.nas.Fft.Lines;
import io.tempo.samples.nas.FtProblem.Checksum;
import io.tempo.samples.support.Block;
import java.util.ArrayList;
import java.util.List;

/**
 * Solves the diffusion equation on a periodic grid: each Fourier mode of the initial state decays at its own rate. All
 * members must make the same calls.
 *
 * <p>A member holds the state for a block of z, and the spectrum for a block of y. Either block may be empty. Both arrays
 * are made of rows along x, ordered by z and then by y. A row has its real parts first, and then its imaginary parts.
 */
final class FtSolver {
    private static final long SEED = 314_159_265;
    private static final double DIFFUSIVITY = 1e-6;
    private static final int CHECKSUM_POINTS = 1024;

    /** Without a gap, rows would be a power of two apart, and would compete for the same sets of the cache. */
    private static final int GAP = 8;

    private final Member self;
    private final FtProblem problem;
    private final int rowStride;
    private final Block zs;
    private final Block ys;
    private final double[] state;
    private final double[] initialSpectrum;
    private final double[] spectrum;
    private final Fft alongX;
    private final Fft alongY;
    private final Fft alongZ;

    FtSolver(Member self, FtProblem problem) {
        this.self = self;
        this.problem = problem;
        rowStride = 2 * problem.nx() + GAP;
        zs = Block.of(problem.nz(), self.index(), self.size());
        ys = Block.of(problem.ny(), self.index(), self.size());
        state = new double[zs.length() * problem.ny() * rowStride];
        initialSpectrum = new double[problem.nz() * ys.length() * rowStride];
        spectrum = new double[initialSpectrum.length];
        alongX = new Fft(problem.nx());
        alongY = new Fft(problem.ny());
        alongZ = new Fft(problem.nz());
    }

    /** Draws the initial state, and computes its spectrum. */
    void transformInitialState() {
        List.of(alongX, alongY, alongZ).forEach(Fft::computeRootsOfUnity);
        NasRandom random = new NasRandom(SEED, 2L * problem.nx() * problem.ny() * zs.from());
        for (int z = zs.from(); z < zs.to(); z++) {
            for (int y = 0; y < problem.ny(); y++) {
                drawRow(random, stateRow(z, y));
            }
            transformPlane(Direction.FORWARD, z);
        }
        self.alltoallInto(stateByOwnerOfY(), byOwnerOfZ(initialSpectrum));
        for (int y = ys.from(); y < ys.to(); y++) {
            transformAlongZ(Direction.FORWARD, initialSpectrum, y);
        }
    }

    /** Computes the state at {@code time} from the initial spectrum. */
    void evolveTo(int time) {
        double[] decayX = decay(problem.nx(), time);
        double[] decayY = decay(problem.ny(), time);
        double[] decayZ = decay(problem.nz(), time);
        for (int y = ys.from(); y < ys.to(); y++) {
            for (int z = 0; z < problem.nz(); z++) {
                dampRow(spectrumRow(z, y), decayX, decayY[y] * decayZ[z] / problem.points());
            }
            transformAlongZ(Direction.INVERSE, spectrum, y);
        }
        self.alltoallInto(byOwnerOfZ(spectrum), stateByOwnerOfY());
        for (int z = zs.from(); z < zs.to(); z++) {
            transformPlane(Direction.INVERSE, z);
        }
    }

    /** Returns the sum of the state at the points that NAS prescribes. */
    Checksum checksum() {
        double[] sum = new double[2];
        for (int j = 1; j <= CHECKSUM_POINTS; j++) {
            int z = 5 * j % problem.nz();
            if (zs.contains(z)) {
                int at = stateRow(z, 3 * j % problem.ny()) + j % problem.nx();
                sum[0] += state[at];
                sum[1] += state[at + problem.nx()];
            }
        }
        self.allreduceInPlace(sum, Op.sum());
        return new Checksum(sum[0], sum[1]);
    }

    private void drawRow(NasRandom random, int row) {
        int nx = problem.nx();
        for (int x = 0; x < nx; x++) {
            state[row + x] = random.next();
            state[row + nx + x] = random.next();
        }
    }

    /** Returns a factor for each wave number along one axis. A mode decays by the product of its three factors. */
    private static double[] decay(int length, int time) {
        double[] factors = new double[length];
        for (int i = 0; i < length; i++) {
            int waveNumber = Math.min(i, length - i);
            factors[i] = Math.exp(-4 * DIFFUSIVITY * Math.PI * Math.PI * waveNumber * waveNumber * time);
        }
        return factors;
    }

    private void dampRow(int row, double[] decayX, double factor) {
        int nx = decayX.length;
        for (int x = 0; x < nx; x++) {
            double damping = factor * decayX[x];
            spectrum[row + x] = damping * initialSpectrum[row + x];
            spectrum[row + nx + x] = damping * initialSpectrum[row + nx + x];
        }
    }

    private void transformPlane(Direction direction, int z) {
        alongY.transform(direction, state, stateRow(z, 0), new Lines(problem.nx(), 1, rowStride, problem.nx()));
        alongX.transform(direction, state, stateRow(z, 0), new Lines(problem.ny(), rowStride, 1, problem.nx()));
    }

    private void transformAlongZ(Direction direction, double[] modes, int y) {
        Lines lines = new Lines(problem.nx(), 1, ys.length() * rowStride, problem.nx());
        alongZ.transform(direction, modes, spectrumRow(0, y), lines);
    }

    /** Each slice has some rows from every plane, so the transposition needs no buffer to pack them in. */
    private List<Slice<double[]>> stateByOwnerOfY() {
        List<Slice<double[]>> slices = new ArrayList<>();
        for (int member = 0; member < self.size(); member++) {
            Block theirs = Block.of(problem.ny(), member, self.size());
            int offset = zs.length() == 0 ? 0 : theirs.from() * rowStride;
            slices.add(
                    Slice.strided(state, offset, zs.length(), theirs.length() * rowStride, problem.ny() * rowStride));
        }
        return slices;
    }

    private List<Slice<double[]>> byOwnerOfZ(double[] modes) {
        List<Slice<double[]>> slices = new ArrayList<>();
        for (int member = 0; member < self.size(); member++) {
            Block theirs = Block.of(problem.nz(), member, self.size());
            slices.add(
                    Slice.of(modes, spectrumRow(theirs.from(), ys.from()), theirs.length() * ys.length() * rowStride));
        }
        return slices;
    }

    private int stateRow(int z, int y) {
        return ((z - zs.from()) * problem.ny() + y) * rowStride;
    }

    private int spectrumRow(int z, int y) {
        return (z * ys.length() + y - ys.from()) * rowStride;
    }
}
