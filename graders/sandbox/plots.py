"""matplotlib with no screen and no files: a cell's figures go back as PNG, and a submission's are dropped."""

import io
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

from graders.sandbox import child, policy, wire

DOTS_PER_INCH = 110
WIDEST_DOTS = 1600
PLOT_BYTES = 2 * 2**20


def load() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MPLCONFIGDIR"] = scratch
        import matplotlib
        from matplotlib import font_manager, pyplot
        from matplotlib.figure import Figure

        del os.environ["MPLCONFIGDIR"]

    # A child may not read the system's fonts, and perhaps no file at all, so matplotlib's own are served from memory.
    own = Path(matplotlib.get_data_path())
    manager = font_manager.fontManager
    manager.ttflist = [font for font in manager.ttflist if Path(font.fname).is_relative_to(own)]
    fonts = {file.name: file.read_bytes() for file in (own / "fonts" / "ttf").glob("*.ttf")}

    def open_font(file: Any, *arguments: Any, **options: Any) -> Any:
        font = fonts.get(Path(file).name) if isinstance(file, str | Path) else None
        return io.BytesIO(font) if font else open(file, *arguments, **options)  # noqa: PTH123

    io.open = open_font
    save, sent = Figure.savefig, 0

    def as_png(figure: Figure) -> bytes:
        dots = min(DOTS_PER_INCH, WIDEST_DOTS / max(figure.get_size_inches()))
        save(figure, png := io.BytesIO(), format="png", dpi=dots, pil_kwargs={"compress_level": 2})
        return png.getvalue()

    def show(*arguments: Any, **options: Any) -> None:
        nonlocal sent
        try:
            for number in pyplot.get_fignums() if child.is_cell else []:
                if sent < policy.PLOTS and len(png := as_png(pyplot.figure(number))) <= PLOT_BYTES:
                    sent += 1
                    child.send(child.frame(wire.PLOT, raw=png))
        finally:
            pyplot.close("all")

    def save_nowhere(figure: Figure, target: Any = None, *arguments: Any, **options: Any) -> None:
        if hasattr(target, "write"):
            save(figure, target, *arguments, **options)

    def do_nothing(*arguments: Any, **options: Any) -> None:
        pass

    figure, axes = pyplot.subplots(layout="tight")
    axes.semilogy([1, 10, 100], "o--", label=r"$\eta = 0.3$")
    axes.contour([[1, 2], [3, 4]])
    axes.set(title="Loss", xlabel="step")
    axes.legend()
    as_png(figure)
    pyplot.close("all")

    child.show_figures = show
    vars(pyplot).update(
        show=show,
        pause=do_nothing,
        waitforbuttonpress=do_nothing,
        savefig=lambda *a, **k: pyplot.gcf().savefig(*a, **k),
    )
    for name, method in {"savefig": save_nowhere, "show": do_nothing}.items():
        setattr(Figure, name, method)
    warnings.filterwarnings("ignore", "More than 20 figures")
