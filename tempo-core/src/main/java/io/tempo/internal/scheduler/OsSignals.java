package io.tempo.internal.scheduler;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Calls {@code sun.misc.Signal}, the JDK's only interface to signals. It uses reflection, because javac has a warning for
 * that class which cannot be turned off.
 */
final class OsSignals {
    private OsSignals() {}

    /** Sets the handler of a signal, such as "TERM". The handler is given an action that calls the one before it. */
    static void intercept(String name, Consumer<Runnable> handler) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object signal = signalType.getConstructor(String.class).newInstance(name);
            Method handle = handlerType.getMethod("handle", signalType);
            CompletableFuture<Object> previous = new CompletableFuture<>();
            InvocationHandler calls = (proxy, method, arguments) -> {
                if (!method.equals(handle)) {
                    return method.invoke(handler, arguments);
                }
                handler.accept(() -> invoke(handle, previous.join(), signal));
                return null;
            };
            Object proxy =
                    Proxy.newProxyInstance(OsSignals.class.getClassLoader(), new Class<?>[] {handlerType}, calls);
            previous.complete(
                    signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, proxy));
        } catch (InvocationTargetException refused) {
            // The option -Xrs tells the JVM to leave this signal to the operating system.
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Tempo needs the JDK's module jdk.unsupported.", e);
        }
    }

    private static void invoke(Method handle, Object handler, Object signal) {
        try {
            handle.invoke(handler, signal);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The program's handler of " + signal + " has failed.", e);
        }
    }
}
