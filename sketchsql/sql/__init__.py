"""The SQL interface: each module has the functions of one feature, and `registry` puts them on a connection."""
