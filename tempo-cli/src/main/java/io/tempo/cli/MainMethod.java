package io.tempo.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.ExitCode;

/** A program's {@code main} method, in any form that Java allows: static or not, with arguments or without. */
record MainMethod(Class<?> owner, Method method) {
    /** Returns the {@code main} of the first class that has one. */
    static MainMethod find(List<String> classNames, ClassLoader loader) {
        return classNames.stream()
                .flatMap(name -> in(load(name, loader)).stream())
                .findFirst()
                .orElseThrow(() -> new UsageException(
                        classNames.isEmpty()
                                ? "The file declares no class."
                                : "There is no main method in " + String.join(" or ", classNames) + "."));
    }

    /** Rethrows the program's exceptions. An {@link Error} is reported here, because picocli does not handle those. */
    int run(String[] arguments) throws Exception {
        MethodHandle main = handle();
        try {
            if (method.getParameterCount() == 0) {
                main.invoke();
            } else {
                main.asFixedArity().invoke(arguments);
            }
            return ExitCode.OK;
        } catch (Exception e) {
            throw e;
        } catch (Throwable error) {
            StackTraces.withoutLauncher(error).printStackTrace(System.err);
            return ExitCode.SOFTWARE;
        }
    }

    private MethodHandle handle() throws IllegalAccessException {
        method.setAccessible(true);
        MethodHandle main = MethodHandles.lookup().unreflect(method);
        if (Modifier.isStatic(method.getModifiers())) {
            return main;
        }
        try {
            Constructor<?> constructor = owner.getDeclaredConstructor();
            constructor.setAccessible(true);
            MethodHandle newOwner = MethodHandles.lookup().unreflectConstructor(constructor);
            return MethodHandles.foldArguments(main.asType(main.type().changeParameterType(0, owner)), newOwner);
        } catch (NoSuchMethodException e) {
            throw new UsageException(owner.getName() + " needs a static main, or a constructor without parameters.");
        }
    }

    private static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new UsageException("There is no class " + name
                    + " on the class path. Name a .java file, or give --classpath and the class's full name.");
        } catch (LinkageError e) {
            throw new UsageException("The class " + name + " cannot be loaded: " + e);
        }
    }

    private static Optional<MainMethod> in(Class<?> owner) {
        return Stream.<Class<?>>iterate(owner, type -> type != null, Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(MainMethod::isMain)
                .max(Comparator.comparingInt(Method::getParameterCount))
                .map(method -> new MainMethod(owner, method));
    }

    private static boolean isMain(Method method) {
        List<Class<?>> parameters = List.of(method.getParameterTypes());
        return method.getName().equals("main")
                && method.getReturnType() == void.class
                && !Modifier.isPrivate(method.getModifiers())
                && (parameters.isEmpty() || parameters.equals(List.of(String[].class)));
    }
}
