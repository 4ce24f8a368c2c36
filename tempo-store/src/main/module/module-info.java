/* The build adds this to the jar, so that the module path resolves the pool and the drivers. */
module io.tempo.store {
    requires io.tempo.core;
    requires com.zaxxer.hikari;
    requires java.naming;
    requires java.sql;
    requires org.postgresql.jdbc;
    requires org.xerial.sqlitejdbc;

    provides io.tempo.spi.Store$Provider with io.tempo.store.internal.JdbcStoreProvider;
}
