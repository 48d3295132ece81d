"""The `gdcourse` command. Each subcommand is the `command` in the module of its name, imported only when called."""

import importlib
import os
import pkgutil

import click


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command


@click.group(cls=Commands)
@click.version_option(package_name="gdcourse")
def main() -> None:
    """A course on gradient descent, with an autograder that names the mistake."""


# The arrays are tiny, so BLAS threads would only cost start-up time and make forking unsafe.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
