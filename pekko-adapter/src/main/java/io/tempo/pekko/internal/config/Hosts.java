package io.tempo.pekko.internal.config;

import java.net.IDN;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a host as a user writes it, and looks up no name. Pekko compares hosts as text, and drops a message whose
 * address is spelled in another way than its own. So all spellings of one name, or of one address, give the same text.
 *
 * <p>For text that is no host, the methods throw an {@link IllegalArgumentException} that says what to write.
 */
final class Hosts {
    static final int MAX_PORT = 65_535;

    private static final String OCTET = "(25[0-5]|2[0-4]\\d|[01]?\\d?\\d)";
    private static final Pattern IPV4 = Pattern.compile("0|" + OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern NUMBERS = Pattern.compile("[\\d.]+");
    private static final Pattern NAME = Pattern.compile("\\w[\\w-]*(\\.\\w[\\w-]*)*\\.?");
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.*]|[^:/@]+):(\\d+)");

    private Hosts() {}

    /** Reads {@code host:port}, where other nodes are to reach a node. */
    static Endpoint endpoint(String text) {
        Matcher parts = HOST_AND_PORT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("it must be \"host:port\", such as \"alpha:7355\" or \"[::1]:7355\"");
        }
        double port = Double.parseDouble(parts.group(2));
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException("it must be \"host:port\", with a port from 1 to " + MAX_PORT);
        }
        return new Endpoint(reachable(parts.group(1)), (int) port, 0);
    }

    /** Reads a host at which other nodes are to reach a node. */
    static String reachable(String text) {
        String host = normalized(text);
        if (isLiteral(host) && addressOf(host).isAnyLocalAddress()) {
            throw new IllegalArgumentException("it must name one host that the other nodes can call (to listen on all"
                    + " addresses, set tempo.cluster.bind-host)");
        }
        return host;
    }

    /** Returns a name in lower-case ASCII, or an address as {@link #literal} writes it. */
    static String normalized(String text) {
        String host = text.strip();
        if (host.contains("/") || HOST_AND_PORT.matcher(host).matches()) {
            throw new IllegalArgumentException("it must be a host alone, with no port, scheme or netmask");
        }
        if (isLiteral(host)) {
            return literal(addressOf(host));
        }
        String name = asciiName(host);
        return name.equals("localhost") || name.equals("localhost.") ? literal(InetAddress.getLoopbackAddress()) : name;
    }

    static String literal(InetAddress address) {
        return address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress();
    }

    /** Pekko's addresses are URIs, which cannot hold every name that a resolver knows, such as {@code shop_worker_1}. */
    static boolean fitsInUri(String host) {
        try {
            return new URI(null, host, null, null).getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static boolean isLiteral(String host) {
        return host.contains(":") || NUMBERS.matcher(host).matches();
    }

    private static InetAddress addressOf(String literal) {
        boolean isIpv6 = literal.contains(":");
        if (!isIpv6 && !IPV4.matcher(literal).matches()) {
            throw new IllegalArgumentException("an IPv4 address must be four numbers from 0 to 255");
        }
        InetAddress address;
        try {
            // The JDK never takes text in brackets for a name.
            address = InetAddress.getByName(isIpv6 && !literal.startsWith("[") ? "[" + literal + "]" : literal);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("it must be a valid IPv6 address (" + e.getMessage() + ")", e);
        }
        if (address.isMulticastAddress() || address.getHostAddress().equals("255.255.255.255")) {
            throw new IllegalArgumentException("it must be the address of one host, and not a multicast or broadcast");
        }
        return address;
    }

    private static String asciiName(String host) {
        String problem = "a host's name must consist of letters, digits, '-' and '_', with single dots between them";
        String name;
        try {
            name = IDN.toASCII(host).toLowerCase(Locale.ROOT);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(problem, e);
        }
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(problem);
        }
        return name;
    }
}
