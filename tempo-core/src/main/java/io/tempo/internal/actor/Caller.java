package io.tempo.internal.actor;

/** Where the reply to a call goes: the node that waits for it, and the call's number on that node. */
public record Caller(int node, long ticket) {}
