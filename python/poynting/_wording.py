"""Puts the library's messages into Python's terms."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_PYTHON_WORDS = [
    (re.compile(pattern), words)
    for pattern, words in [
        (r"^config_text:\d+: ", ""),
        (r"(?<!\S)--(resume|overwrite|float64|analyze)\b", r"\1=True"),
        (r"(?<!\S)--(config|input|output|device|bits|rules|compare|tolerance)\b", r"\1"),
        (r"(?<!\S)--max-error\b", "max_error"),
        (r'^--set "([^=]*)="/.*?\.\.\.":', r"the override \1:"),
        (r"(?<!\S)--set\b", "the override"),
        (r"TrainOptions::|Simulator::", ""),
        (r"given in C\+\+", "given as a function"),
        (r"compute from its requiring_grad\(\)", "make it a Variable"),
        (r", or the output computed under NoGrad\?.*", "?"),
        (r"branch on it with cond, .*", "use poynting.where to choose between values"),
        (r"(?<![\w/])maxwell_(train|simulate|optimize|predict)(?![\w/]|\.\w)", r"poynting.\1"),
        (r"names \S*-[0-9a-f]{16}\.npy,", "is an array,"),
        (r"/\S*/(\w+)-[0-9a-f]{16}\.npy", r"the \1 array"),
    ]
]


def reworded(message: str) -> str:
    """The library names flags, files and C++, where Python has arguments and arrays."""
    for pattern, words in _PYTHON_WORDS:
        message = pattern.sub(words, message)
    return message


@contextmanager
def rewording_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, RuntimeError) as error:
        if (message := reworded(str(error))) != str(error):
            error.args = (message,)
        raise
