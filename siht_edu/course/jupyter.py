"""What JupyterLab, Voila and the export need from Jupyter to run the course well."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from traitlets import default


class ThisPython(KernelSpecManager):
    """Offers one kernel, the running Python: a `python3` registered elsewhere lacks the course."""

    @default("kernel_dirs")
    def no_folders(self) -> list[str]:
        return []  # Jupyter then falls back on ipykernel's own entry, which is sys.executable


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. By default TCP holds small ones back, and sliders stutter."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def import_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


def split_arguments(words: Sequence[str], flags: Mapping) -> tuple[str | None, list[str]]:
    """Separate our one argument from a server's options; its `flags` take no value.

    >>> split_arguments(["--port", "9000", "--no-browser", "week 1"], {"no-browser": ...})
    ('week 1', ['--port', '9000', '--no-browser'])
    """
    bare = {name for key in flags for name in ((key,) if isinstance(key, str) else key)}
    ours: list[str] = []
    options: list[str] = []
    value_is_due = False
    for word in words:
        is_option = word.startswith("-")
        (options if is_option or value_is_due else ours).append(word)
        value_is_due = is_option and "=" not in word and word.lstrip("-") not in bare
    if len(ours) > 1:
        raise ValueError(f"expected one name but got {ours}; put quotes round a name with spaces")
    return (ours[0] if ours else None), options


def with_defaults(options: Sequence[str], defaults: Mapping[str, object]) -> list[str]:
    """The user's options, and each default that they leave unset: Jupyter refuses repeats."""
    given = {option.lstrip("-").partition("=")[0] for option in options}
    unset = [f"--{name}={value}" for name, value in defaults.items() if name not in given]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as in a container
    return [*unset, *(["--no-browser"] if is_root else []), *options]


@contextmanager
def serving() -> Iterator[None]:
    """While a server runs: kernels compile in the background, and terminals find `siht-edu`."""
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    command = [sys.executable, "-P", "-c", "import siht_edu.runs; siht_edu.runs.warm_up()"]
    # Whatever goes wrong there goes wrong again in the first cell, where it can be read.
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as compiler:
        try:
            yield
        finally:
            compiler.terminate()
