"""A lesson on the projector: Voila runs it, and shows it as slides with live labs."""

import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

from jupyter_server.base.handlers import JupyterHandler
from nbformat import NotebookNode
from voila.app import Voila

from siht_edu.course import jupyter, slides
from siht_edu.course.contents import FOLDERS, find_lesson, read_notebook
from siht_edu.course.copying import copy_course, default_folder

# The files that a page can show. Voila hands these out without the token, so it gets no others.
_MEDIA = (
    r".*\.(a?png|jpe?g|jpe|jfif|pjp|pjpeg|gif|svg|webp|avif|jxl|hei[cf]|bmp|ico|tiff?"
    r"|mp4|m4[av]|mov|webm|og[agv]|mp3|wav)"
)


class Presenter(Voila):
    """Opens at one lesson but serves its whole course, so that links between lessons work."""

    lesson = ""  # relative to root_dir

    def setup_template_dirs(self) -> None:
        """Our page takes the place of Voila's own, unless --template asks for another."""
        super().setup_template_dirs()
        self.voila_configuration.prelaunch_hook = _prepare
        if "template" not in self.config.VoilaConfiguration:
            self.template_paths.insert(0, str(Path(slides.__file__).parent))
            self.config.VoilaExporter.filters = {"deck": _deck}

    @property
    def display_url(self) -> str:
        home = urlsplit(super().display_url)
        return home._replace(path=f"{home.path}voila/render/{quote(self.lesson)}").geturl()

    def launch_browser(self) -> None:
        """Go through a private file: other users can read a token on a browser's command line."""
        page = Path(self.connection_dir, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={self.display_url}">')
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def _deck(cells: list[NotebookNode], metadata: NotebookNode) -> slides.Deck:
    return slides.Deck(NotebookNode(cells=cells, metadata=metadata))


def _prepare(request: JupyterHandler, notebook: NotebookNode, cwd: str) -> None:
    # Reading the token sets its cookie, without which a page that closes may not end its kernel.
    _ = request.xsrf_token
    notebook.cells = slides.cells_to_run(notebook.cells)


def present(arguments: Sequence[str]) -> None:
    """Serve a lesson until stopped. `arguments`: its number, name or path, and Voila options."""
    name, options = jupyter.split_arguments(arguments, Voila.flags)
    path = _notebook(name or "")
    read_notebook(path)  # a wrong file is refused here, not in front of the class
    root = path.parents[1] if path.parent.name in FOLDERS else path.parent
    print(f"Presenting {path}", flush=True)
    defaults = {
        "Voila.root_dir": root,
        "Voila.auto_token": True,
        "Voila.kernel_websocket_connection_class": jupyter.import_name(jupyter.PromptConnection),
        "VoilaConfiguration.kernel_spec_manager_class": jupyter.import_name(jupyter.ThisPython),
        "VoilaConfiguration.file_allowlist": _MEDIA,
        "VoilaConfiguration.show_tracebacks": True,
        "VoilaExecutor.allow_errors": True,  # one failing cell does not end the lecture
        # A page that is closed while its lesson still runs cannot end its kernel.
        "MappingKernelManager.cull_idle_timeout": 120,
        "MappingKernelManager.cull_interval": 30,
    }
    with jupyter.serving():
        presenter = Presenter.instance()
        presenter.lesson = path.relative_to(root).as_posix()
        presenter.initialize(jupyter.with_defaults(options, defaults))
        presenter.start()


def _notebook(name: str) -> Path:
    """A file as given, or the lesson from the working copy, with the lecturer's changes."""
    if (path := Path(name).expanduser()).is_file():
        return path.resolve()
    lesson = find_lesson(name)
    return copy_course(default_folder()).folder / lesson.parent.name / lesson.name
