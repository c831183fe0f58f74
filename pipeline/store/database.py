import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    """In memory. It fetches no extension and spills nothing into the working folder."""
    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "temp_directory": ""}
    database = duckdb.connect(config=dict(settings))  # type: ignore[arg-type]
    database.execute("SET enable_progress_bar = false")
    return database
