import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    """In memory. It fetches no extension and spills nothing into the working folder.

    Ask long questions through a cursor, which draws no progress bar. Turning the bar off raises in a notebook.
    """
    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "temp_directory": ""}
    return duckdb.connect(config=dict(settings))  # type: ignore[arg-type]
