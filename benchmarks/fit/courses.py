"""What each checker is trained on. The counts follow from what two cores can do in an hour and a half."""

from benchmarks.fit.adapter import Course
from summlens.pipeline.scoring.presets import CHECKER, LARGER_CHECKER

_LESSONS = {  # for the first checker, and for the second
    "read twins": (1553, 330),
    "read right": (1900, 400),
    "read wrong": (1100, 300),
    "written twins": (700, 120),
    "llm_news right": (2000, 700),
    "llm_news wrong": (650, 350),
    "llm_passages right": (400, 60),
    "llm_passages wrong": (250, 50),
    "fib_xsum right": (200, 50),
    "fib_xsum wrong": (200, 50),
    "xsumfaith wrong": (60, 0),
    "bump right": (100, 0),
    "bump wrong": (100, 0),
    "diasumfact right": (194, 60),
    "diasumfact wrong": (214, 60),
}

COURSES = {
    CHECKER: Course(3, 4e-4, {kind: counts[0] for kind, counts in _LESSONS.items()}, 0),
    LARGER_CHECKER: Course(5, 3e-4, {kind: counts[1] for kind, counts in _LESSONS.items()}, 1),
}
