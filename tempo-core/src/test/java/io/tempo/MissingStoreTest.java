package io.tempo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import org.junit.jupiter.api.Test;

class MissingStoreTest {
    @Test
    void aStoredArrayNamesTheModuleThatItNeeds() {
        // The loader hides the provider even if the module is on the class path.
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(new ClassLoader(own) {
            @Override
            public Enumeration<URL> getResources(String name) throws IOException {
                return name.contains("Store$Provider") ? Collections.emptyEnumeration() : super.getResources(name);
            }
        });
        try (Tempo tempo = Tempo.start()) {
            assertThatThrownBy(() ->
                            tempo.keyed(Runnable.class, KeyedSpec.named("carts").stored(), self -> () -> {}))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContainingAll("carts cannot be made", "Add the dependency io.tempo:tempo-store");
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }
}
