import shlex

import pytest

from summlens.pipeline.basics.shell import command_line

WINDOWS = {
    "--summary": "--summary",
    "runs/été-2.jsonl": "runs/été-2.jsonl",
    "": '""',
    r"C:\My runs\store": r'"C:\My runs\store"',
    "my runs\\": r'"my runs\\"',
    "Ana's, b&c": '"Ana\'s, b&c"',
    "@all": '"@all"',
    "Ana's $5": "'Ana''s $5'",
}


@pytest.mark.parametrize(("word", "quoted"), WINDOWS.items())
def test_a_word_is_quoted_for_windows(word, quoted):
    assert command_line(word, platform="win32") == quoted


def test_a_posix_shell_gets_the_words_back():
    assert shlex.split(command_line(*WINDOWS, platform="linux")) == list(WINDOWS)
