package io.tempo.internal.checkpoint;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A view of the real file system that lacks some of its abilities, and can die in the middle of its work. It is for one thread. */
final class LimitedFileSystem extends FileSystem {
    enum Limit {
        /** As on Lustre without {@code flock}. */
        NO_LOCKS,
        /** A folder cannot be opened, as on Windows. */
        NO_FOLDER_CHANNELS,
        /** A folder can be opened but not synced, as on some FUSE file systems. */
        NO_FOLDER_SYNC,
        /** As on a mounted object store. */
        NO_FOLDER_RENAME,
        NO_RENAME,
        /** An open file cannot be deleted, renamed or replaced, and its folder cannot be renamed, as on Windows. */
        OPEN_FILES_STAY,
        /** A deleted file that is open gets a hidden name until it is closed, as on NFS. */
        OPEN_FILES_ARE_HIDDEN,
        /** A file that is open only for reading cannot be synced, as on Windows. */
        SYNC_NEEDS_WRITE,
        /** Only names that Windows allows, and only in lower case, so that no two can differ in case alone. */
        PORTABLE_NAMES
    }

    /** What every change throws once the file system has died. */
    static final class Crash extends Error {}

    private static final Pattern PORTABLE_NAME =
            Pattern.compile("(?!(con|prn|aux|nul|com\\d|lpt\\d)(\\..*)?$)[a-z0-9._-]{1,64}(?<!\\.)");

    private final Set<Limit> limits;
    private final Provider provider = new Provider();
    private final List<Channel> open = new ArrayList<>();
    private long changesLeft = Long.MAX_VALUE;

    LimitedFileSystem(Set<Limit> limits) {
        this.limits = limits;
    }

    /** Returns a real path as this file system sees it. */
    Path view(Path real) {
        return (Path) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Path.class}, new View(real));
    }

    void crashAfter(long changes) {
        changesLeft = changes;
    }

    boolean hasOpenFiles() {
        return !open.isEmpty();
    }

    private void countChange() {
        if (changesLeft-- <= 0) {
            throw new Crash();
        }
    }

    private static Path real(Path path) {
        return Proxy.isProxyClass(path.getClass()) ? ((View) Proxy.getInvocationHandler(path)).real : path;
    }

    private final class View implements InvocationHandler {
        final Path real;

        View(Path real) {
            this.real = real;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getName().equals("getFileSystem")) {
                return LimitedFileSystem.this;
            }
            if (method.getName().equals("toFile")) {
                throw new UnsupportedOperationException("java.io.File would get around the limits");
            }
            try {
                Object[] unwrapped = arguments == null
                        ? null
                        : Arrays.stream(arguments)
                                .map(argument -> argument instanceof Path path ? real(path) : argument)
                                .toArray();
                Object result = method.invoke(real, unwrapped);
                return result instanceof Path path ? view(path) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }

    private final class Provider extends FileSystemProvider {
        private final FileSystemProvider base = Path.of("").getFileSystem().provider();

        private Path created(Path path) throws IOException {
            countChange();
            if (limits.contains(Limit.PORTABLE_NAMES)
                    && !PORTABLE_NAME.matcher(path.getFileName().toString()).matches()) {
                throw new FileSystemException(path.toString(), null, "The file name syntax is incorrect");
            }
            return real(path);
        }

        private void checkNotOpen(Path path) throws IOException {
            if (limits.contains(Limit.OPEN_FILES_STAY)
                    && open.stream().anyMatch(channel -> channel.path.startsWith(real(path)))) {
                throw new FileSystemException(path.toString(), null, "It is being used by another process");
            }
        }

        @Override
        public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
                throws IOException {
            if (limits.contains(Limit.NO_FOLDER_CHANNELS) && Files.isDirectory(real(path))) {
                throw new AccessDeniedException(path.toString());
            }
            boolean writes = options.contains(StandardOpenOption.WRITE);
            Path file = writes ? created(path) : real(path);
            Channel channel = new Channel(file, base.newFileChannel(file, options, attributes), writes);
            open.add(channel);
            return channel;
        }

        @Override
        public SeekableByteChannel newByteChannel(
                Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
            return newFileChannel(path, options, attributes);
        }

        @Override
        public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> filter)
                throws IOException {
            List<Path> entries;
            try (Stream<Path> all = Files.list(real(folder))) {
                entries = all.sorted().map(LimitedFileSystem.this::view).toList();
            }
            return new DirectoryStream<>() {
                @Override
                public Iterator<Path> iterator() {
                    return entries.iterator();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
            base.createDirectory(created(folder), attributes);
        }

        @Override
        public void delete(Path path) throws IOException {
            countChange();
            checkNotOpen(path);
            for (Channel channel : open) {
                if (limits.contains(Limit.OPEN_FILES_ARE_HIDDEN) && channel.path.equals(real(path))) {
                    channel.hidden = Files.move(channel.path, channel.path.resolveSibling(".nfs000a"));
                    return;
                }
            }
            base.delete(real(path));
        }

        @Override
        public void copy(Path source, Path target, CopyOption... options) throws IOException {
            byte[] bytes = Files.readAllBytes(source);
            Files.write(target, bytes, StandardOpenOption.CREATE_NEW);
        }

        @Override
        public void move(Path source, Path target, CopyOption... options) throws IOException {
            if (limits.contains(Limit.NO_RENAME)
                    || (limits.contains(Limit.NO_FOLDER_RENAME) && Files.isDirectory(source))) {
                throw new AtomicMoveNotSupportedException(source.toString(), target.toString(), "Not supported");
            }
            checkNotOpen(source);
            checkNotOpen(target);
            base.move(real(source), created(target), options);
        }

        @Override
        public void checkAccess(Path path, AccessMode... modes) throws IOException {
            base.checkAccess(real(path), modes);
        }

        @Override
        public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
                throws IOException {
            return base.readAttributes(real(path), type, options);
        }

        @Override
        public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
            throw unused();
        }

        @Override
        public String getScheme() {
            return "limited";
        }

        @Override
        public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
            throw unused();
        }

        @Override
        public FileSystem getFileSystem(URI uri) {
            throw unused();
        }

        @Override
        public Path getPath(URI uri) {
            throw unused();
        }

        @Override
        public boolean isSameFile(Path first, Path second) {
            throw unused();
        }

        @Override
        public boolean isHidden(Path path) {
            throw unused();
        }

        @Override
        public FileStore getFileStore(Path path) {
            throw unused();
        }

        @Override
        public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
            throw unused();
        }

        @Override
        public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
            throw unused();
        }
    }

    private final class Channel extends FileChannel {
        final Path path;
        Path hidden;
        private final FileChannel base;
        private final boolean writes;

        Channel(Path path, FileChannel base, boolean writes) {
            this.path = path;
            this.base = base;
            this.writes = writes;
        }

        @Override
        public FileLock tryLock(long position, long size, boolean isShared) throws IOException {
            if (limits.contains(Limit.NO_LOCKS)) {
                throw new IOException("Function not implemented");
            }
            return base.tryLock(position, size, isShared);
        }

        /** It syncs nothing, since a crash here loses no data, and real syncs would make the tests slow. */
        @Override
        public void force(boolean withMetadata) throws IOException {
            if (Files.isDirectory(path)
                    ? limits.contains(Limit.NO_FOLDER_SYNC)
                    : limits.contains(Limit.SYNC_NEEDS_WRITE) && !writes) {
                throw new IOException("Invalid argument");
            }
        }

        @Override
        protected void implCloseChannel() throws IOException {
            open.remove(this);
            base.close();
            if (hidden != null) {
                Files.delete(hidden);
            }
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            countChange();
            return base.write(source);
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            return base.read(target);
        }

        @Override
        public int read(ByteBuffer target, long position) throws IOException {
            return base.read(target, position);
        }

        @Override
        public long position() throws IOException {
            return base.position();
        }

        @Override
        public FileChannel position(long position) throws IOException {
            base.position(position);
            return this;
        }

        @Override
        public long size() throws IOException {
            return base.size();
        }

        @Override
        public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
            return base.transferTo(position, count, target);
        }

        @Override
        public long read(ByteBuffer[] targets, int from, int count) {
            throw unused();
        }

        @Override
        public long write(ByteBuffer[] sources, int from, int count) {
            throw unused();
        }

        @Override
        public int write(ByteBuffer source, long position) {
            throw unused();
        }

        @Override
        public FileChannel truncate(long size) {
            throw unused();
        }

        @Override
        public long transferFrom(ReadableByteChannel source, long position, long count) {
            throw unused();
        }

        @Override
        public MappedByteBuffer map(MapMode mode, long position, long size) {
            throw unused();
        }

        @Override
        public FileLock lock(long position, long size, boolean isShared) {
            throw unused();
        }
    }

    private static AssertionError unused() {
        return new AssertionError("Checkpoints did not need this call before.");
    }

    @Override
    public FileSystemProvider provider() {
        return provider;
    }

    @Override
    public Path getPath(String first, String... more) {
        return view(Path.of(first, more));
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return Set.of("basic");
    }

    @Override
    public String getSeparator() {
        return "/";
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    /** Closes the open files, as the end of a process does. */
    @Override
    public void close() throws IOException {
        for (Channel channel : List.copyOf(open)) {
            channel.close();
        }
    }

    @Override
    public Iterable<Path> getRootDirectories() {
        throw unused();
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        throw unused();
    }

    @Override
    public PathMatcher getPathMatcher(String pattern) {
        throw unused();
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        throw unused();
    }

    @Override
    public WatchService newWatchService() {
        throw unused();
    }
}
