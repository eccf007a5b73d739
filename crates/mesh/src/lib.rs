//! Reads and writes mesh files and tables of rays, points and directions.
