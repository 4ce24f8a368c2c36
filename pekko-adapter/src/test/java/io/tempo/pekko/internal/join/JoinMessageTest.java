package io.tempo.pekko.internal.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.Fault;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JoinMessageTest {
    private static final Secret SECRET = new Secret("a secret of some length");

    @Test
    void aMessageThatIsChangedTruncatedOrSignedWithAnotherSecretIsIgnored() {
        Random random = new Random(7);
        JoinMessage message = new JoinMessage.Goodbye("salt", 2, Fault.FULL_HEAP);
        byte[] signed = message.toSignedBytes(SECRET);
        assertThat(JoinMessage.fromSignedBytes(signed, SECRET)).isEqualTo(message);

        assertThat(JoinMessage.fromSignedBytes(signed, SECRET.forJob("salt"))).isNull();
        for (int at = 0; at < signed.length; at++) {
            byte[] changed = signed.clone();
            changed[at] ^= (byte) (1 + random.nextInt(255));
            byte[] noise = new byte[at];
            random.nextBytes(noise);

            assertThat(JoinMessage.fromSignedBytes(changed, SECRET)).isNull();
            assertThat(JoinMessage.fromSignedBytes(Arrays.copyOf(signed, at), SECRET))
                    .isNull();
            assertThat(JoinMessage.fromSignedBytes(noise, SECRET)).isNull();
        }
    }
}
