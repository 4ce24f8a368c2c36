package com.example;

import io.tempo.Op;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The program that scripts/launchers gives to the recipes. Its steps are slow until a file "hurry" exists, and it throws
 * at its end if a file "fail" does.
 */
final class Main {
    private Main() {}

    public static void main(String[] args) {
        Steps<Long, Long> steps = Steps.of(1000, self -> (long) self.index(), (self, value, step) -> {
            if (self.index() == 0 && step % 5 == 0) {
                System.out.println("at step " + step);
            }
            if (!Files.exists(Path.of("hurry"))) {
                self.sleep(Duration.ofMillis(200));
            }
            return 31 * value + self.allreduce(value, Op.sum()) + step;
        });
        try (Tempo tempo = Tempo.start()) {
            System.out.println("checksum " + tempo.compute(6, steps).hashCode());
            if (Files.exists(Path.of("fail"))) {
                throw new IllegalStateException("The program fails, as it was told to.");
            }
        }
    }
}
