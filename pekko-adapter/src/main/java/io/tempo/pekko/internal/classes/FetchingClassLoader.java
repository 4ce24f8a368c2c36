package io.tempo.pekko.internal.classes;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Loads a job's classes and resources on a worker: those that the worker has, and the rest from node 0. */
public final class FetchingClassLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final ClassClient client;
    private final boolean asksNodeZeroFirst;
    private final List<String> fetchedLibraries;

    /** By file name: the classes that came along with another of their package, and are not loaded yet. */
    private final Map<String, byte[]> unloaded = new ConcurrentHashMap<>();

    /** Some libraries look for the same resource in each call, even if there is none. */
    private final Map<Lookup, SoftReference<List<Bundle.Entry>>> resources = new ConcurrentHashMap<>();

    private record Lookup(Fetch.Kind kind, String name) {}

    private FetchingClassLoader(URL[] urls, ClassLoader parent, ClassClient client, MissingClasses missing) {
        super(urls, parent);
        this.client = client;
        asksNodeZeroFirst = missing.hasClassesInMemory();
        fetchedLibraries = missing.libraries();
    }

    /** {@code local} is what loads the worker's own classes. */
    public static ClassLoader around(ClassLoader local, ClassClient client, MissingClasses missing) {
        // A class sees only its own loader and that one's parents. So the new loader takes the place of one that holds
        // just the program, whose classes may need fetched ones.
        if ((missing.lacksPackages() || !missing.libraries().isEmpty()) && holdsOnlyProgram(local)) {
            return new FetchingClassLoader(((URLClassLoader) local).getURLs(), local.getParent(), client, missing);
        }
        return new FetchingClassLoader(new URL[0], local, client, missing);
    }

    /** Tells whether the program has a loader apart from Tempo's, as it has under {@code tempo node}. */
    public static boolean holdsOnlyProgram(ClassLoader local) {
        return local instanceof URLClassLoader
                && FetchingClassLoader.class.getClassLoader().equals(local.getParent());
    }

    /**
     * Takes no lock. A virtual thread that parked with one would find no carrier again, once threads that wait for the
     * lock have pinned them all. So two threads may fetch one class, and the later one gets the class of the earlier.
     */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        Class<?> local = isOfFetchedLibrary(name) ? null : fromParent(name);
        if (local != null && !(asksNodeZeroFirst && isOfProgram(local))) {
            return local;
        }
        try {
            // Admission could not compare a class that node 0 has only in memory, so a local one may be older.
            Class<?> inMemory = asksNodeZeroFirst ? fetchClass(Fetch.Kind.CLASS_IN_MEMORY, name) : null;
            return inMemory != null ? inMemory : local != null ? local : findClass(name);
        } catch (LinkageError e) {
            Class<?> ofEarlierThread = findLoadedClass(name);
            if (ofEarlierThread == null) {
                throw e;
            }
            return ofEarlierThread;
        }
    }

    private boolean isOfFetchedLibrary(String name) {
        return fetchedLibraries.stream().anyMatch(library -> CommandLibraries.holds(library, name));
    }

    private @Nullable Class<?> fromParent(String name) {
        try {
            return getParent().loadClass(name);
        } catch (ClassNotFoundException notLocal) {
            return null;
        }
    }

    private static boolean isOfProgram(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader != null
                && !loader.equals(getPlatformClassLoader())
                && !type.getName().startsWith("io.tempo.");
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!isOfFetchedLibrary(name)) {
            try {
                return super.findClass(name);
            } catch (ClassNotFoundException notLocal) {
                // Node 0 may have it.
            }
        }
        Class<?> fetched = fetchClass(Fetch.Kind.CLASS, name);
        if (fetched == null) {
            throw new ClassNotFoundException(name);
        }
        return fetched;
    }

    private @Nullable Class<?> fetchClass(Fetch.Kind kind, String name) {
        String file = name.replace('.', '/') + ".class";
        byte[] content = unloaded.remove(file);
        if (content == null) {
            List<Bundle.Entry> entries;
            try {
                entries = client.fetch(kind, file);
            } catch (IOException e) {
                // A caller may take a ClassNotFoundException to mean that the class is optional, and go on without it.
                throw new LinkageError(e.getMessage(), e);
            }
            if (entries.isEmpty()) {
                return null;
            }
            content = entries.getFirst().content();
            entries.stream().skip(1).forEach(other -> unloaded.put(other.name(), other.content()));
        }
        return defineClass(name, content, 0, content.length);
    }

    @Override
    public @Nullable URL findResource(String name) {
        URL local = super.findResource(name);
        if (local != null) {
            return local;
        }
        try {
            List<Bundle.Entry> found = fetchResources(new Lookup(Fetch.Kind.RESOURCE, name));
            return found.isEmpty() ? null : urlOf(found.getFirst(), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Returns the worker's own resources, and then those of node 0 that are not copies of them. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> urls = Collections.list(super.getResources(name));
        List<Bundle.Entry> fetched = fetchResources(new Lookup(Fetch.Kind.ALL_RESOURCES, name));
        List<ByteBuffer> localContents = new ArrayList<>();
        for (URL local : fetched.isEmpty() ? List.<URL>of() : urls) {
            localContents.add(ByteBuffer.wrap(ProgramFiles.contentOf(local)));
        }
        for (Bundle.Entry entry : fetched) {
            if (!localContents.remove(ByteBuffer.wrap(entry.content()))) {
                urls.add(urlOf(entry, urls.size()));
            }
        }
        return Collections.enumeration(urls);
    }

    private List<Bundle.Entry> fetchResources(Lookup lookup) throws IOException {
        SoftReference<List<Bundle.Entry>> cached = resources.get(lookup);
        List<Bundle.Entry> entries = cached == null ? null : cached.get();
        if (entries == null) {
            entries = client.fetch(lookup.kind, lookup.name);
            resources.put(lookup, new SoftReference<>(entries));
        }
        return entries;
    }

    /** {@code number} tells resources of one name apart. */
    private URL urlOf(Bundle.Entry entry, int number) throws IOException {
        String path = "/" + number + "/" + entry.name();
        try {
            return URL.of(new URI("tempo", null, path, null), new Handler(path, entry.content()));
        } catch (URISyntaxException e) {
            throw new IOException(entry.name() + " is no valid name for a resource.", e);
        }
    }

    /** Opens a fetched resource. A URL that is made relative to it has this handler too, and means another resource. */
    private final class Handler extends URLStreamHandler {
        private final String path;
        private final byte[] content;

        Handler(String path, byte[] content) {
            this.path = path;
            this.content = content;
        }

        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            String wanted = URI.create(url.toString().replace(" ", "%20")).getPath();
            if (!wanted.equals(path)) {
                URL other = getResource(wanted.substring(wanted.indexOf('/', 1) + 1));
                if (other == null) {
                    throw new FileNotFoundException(url.toString());
                }
                return other.openConnection();
            }
            return new URLConnection(url) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() {
                    return new ByteArrayInputStream(content);
                }

                @Override
                public long getContentLengthLong() {
                    return content.length;
                }
            };
        }
    }
}
