def cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's limit

    return int(cpu_count())
