package io.tempo;

public interface Counters {
    long messagesSent();

    long bytesSent();

    long messagesReceived();

    long unreadMessages();

    long unreadBytes();

    long deepestMailbox();

    long dropped();

    long framesResent();
}
