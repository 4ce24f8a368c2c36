package io.tempo.internal.monitor;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerDelegate;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Registers a node's MBean only once somebody uses JMX, since starting the JVM's MBean server takes longer than starting
 * a node. That works in a JVM that names this class in the property {@value #PROPERTY}, as those do that Tempo starts.
 * JMX then makes its servers with this class. In any other JVM, the MBean is registered at once.
 */
public final class DeferredMBeans extends MBeanServerBuilder {
    private static final String PROPERTY = "javax.management.builder.initial";

    // Guarded by the class's lock.
    private static final Map<ObjectName, Object> BEANS = new HashMap<>();
    private static final List<MBeanServer> SERVERS = new ArrayList<>();

    private static boolean isInstalled() {
        return DeferredMBeans.class.getName().equals(System.getProperty(PROPERTY));
    }

    static void register(Object bean, ObjectName name) throws JMException {
        if (!isInstalled()) {
            ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
            return;
        }
        synchronized (DeferredMBeans.class) {
            for (MBeanServer server : SERVERS) {
                server.registerMBean(bean, name);
            }
            BEANS.put(name, bean);
        }
    }

    static void unregister(ObjectName name) throws JMException {
        synchronized (DeferredMBeans.class) {
            if (BEANS.remove(name) != null) {
                for (MBeanServer server : SERVERS) {
                    server.unregisterMBean(name);
                }
                return;
            }
        }
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    }

    /** Nothing tells the platform's server from others, except that it has no default domain. */
    @Override
    public MBeanServer newMBeanServer(
            @Nullable String defaultDomain, @Nullable MBeanServer outer, MBeanServerDelegate delegate) {
        MBeanServer server = super.newMBeanServer(defaultDomain, outer, delegate);
        if (defaultDomain == null) {
            synchronized (DeferredMBeans.class) {
                SERVERS.add(server);
                BEANS.forEach((name, bean) -> registerLate(server, bean, name));
            }
        }
        return server;
    }

    private static void registerLate(MBeanServer server, Object bean, ObjectName name) {
        try {
            server.registerMBean(bean, name);
        } catch (JMException e) {
            throw new IllegalStateException("A new MBean server refuses " + name + ".", e);
        }
    }
}
